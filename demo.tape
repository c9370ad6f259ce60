# Renders docs/demo.gif with VHS. From the repository's root, with `cuedeck` on the PATH:
#   vhs demo.tape
# It works on a fresh starter library in a scratch folder.
Output docs/demo.gif
Require cuedeck
