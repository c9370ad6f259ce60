# Renders docs/demo.gif. From the repository's root, with `cuedeck` on the PATH: vhs demo.tape
# It works on a fresh copy of the starter library, in a scratch folder.

Output docs/demo.gif
Require cuedeck

Set Shell bash
Set FontFamily "JetBrains Mono"
Set FontSize 15
Set Width 1280
Set Height 640
Set Padding 14
Set Framerate 20
Set TypingSpeed 55ms
Set CursorBlink false
Set Theme { "background": "#141826", "foreground": "#d5dbef", "cursor": "#7fb0ff" }

Hide
Type "export HOME=$(mktemp -d) && cd && cuedeck init && cuedeck --theme midnight"
Enter
Wait+Screen /Preview/
Show
Sleep 2.5s

# Edit: the preview follows each key, and arguments complete.
Type "e"
Ctrl+E
Type " Stay close to {{ args."
Sleep 1s
Tab
Type " | upper }}."
Sleep 1.5s
Ctrl+S
Sleep 1.2s
Escape
Sleep 500ms

# Switch persona: public gets neither the draft post nor the last line.
Type "p"
Sleep 2.5s

# Compare all three.
Type "c"
Sleep 3.5s
Escape
Sleep 500ms

# A prompt that public can't get gives the reason.
Type "/audit"
Enter
Sleep 2.5s
Escape
Sleep 300ms
PageUp

# Serve it.
Type "s"
Wait+Screen /Serving/
Sleep 3.5s
