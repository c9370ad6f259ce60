# Renders docs/demo.gif. From the repository's root, with `cuedeck` on the PATH: vhs demo.tape
# It works on a fresh copy of the starter library, in a scratch folder.
#
# It needs a model on 127.0.0.1:8080. `.ci/interop model` installs the one that it was recorded with:
#   target/tools/llama/bin/llama-server --model target/tools/smollm2.gguf --port 8080

Output docs/demo.gif
Require cuedeck
Require git

Set Shell bash
Set FontFamily "JetBrains Mono"
Set FontSize 15
Set Width 1280
Set Height 680
Set Padding 14
Set Framerate 12
Set TypingSpeed 55ms
Set CursorBlink false
Set Theme { "background": "#141826", "foreground": "#d5dbef", "cursor": "#7fb0ff" }

Hide
Type@1ms "export HOME=$(mktemp -d) && unset XDG_CONFIG_HOME XDG_STATE_HOME CUEDECK_MODEL && cd && mkdir -p .config/cuedeck"
Enter
Type@1ms `printf '[models.smollm2]\napi = "openai"\nurl = "http://127.0.0.1:8080/v1"\nmodel = "smollm2"\ntemperature = 0\nmax_tokens = 64\n' > .config/cuedeck/models.toml`
Enter
Type@1ms "cuedeck init && git init -q && git add prompts && git -c user.name=demo -c user.email=demo@example.org commit -qm Start && cuedeck --theme midnight"
Enter
Wait+Screen /Preview/
Down 3
Sleep 1s
Show
Sleep 2.5s

# Write: the preview follows each key, and arguments complete.
Type "e"
Down@20ms 20
Ctrl+E
Enter
Type "List {{ args.count }} new tips for {{ args."
Sleep 1s
Tab
Type " }}."
Sleep 1.5s
Escape
Sleep 500ms

# Preview: public gets neither the draft post nor the line for admin.
Type "p"
Sleep 2s
Type "c"
Sleep 3.5s
Escape
Sleep 500ms

# Run: the draft's answer appears beside the saved version's. A long wait is cut out.
Type "R"
Sleep 3s
Hide
Wait+Screen@120s /tokens in.*tokens in/
Show
Sleep 3.5s
Escape
Sleep 500ms

# Review what changes for callers, and save.
Type "V"
Sleep 3.5s
Escape
Sleep 500ms
Ctrl+S
Sleep 1.5s

# Ship.
Type "s"
Wait+Screen /Serving/
Sleep 3s
