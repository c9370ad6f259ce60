//! The one table of commands. Dispatch, footer, help, palette and the manual all read it.

use heck::ToSnakeCase;

/// Where a command's keys work. If two active scopes bind a key, the narrower one gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Browse,
    Tree,
    Items,
    Editor,
    Typing,
    Dialog,
    Move,
    Anywhere,
}

impl Scope {
    pub const ALL: [Self; 8] = [
        Self::Anywhere,
        Self::Browse,
        Self::Tree,
        Self::Items,
        Self::Editor,
        Self::Typing,
        Self::Dialog,
        Self::Move,
    ];

    /// The scopes whose commands don't depend on a pane or a popup. The palette lists them.
    pub const GLOBAL: [Self; 3] = [Self::Browse, Self::Anywhere, Self::Editor];

    pub fn commands(self) -> impl Iterator<Item = &'static Spec> {
        TABLE.iter().filter(move |spec| spec.scope == self)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Anywhere => "Anywhere",
            Self::Browse => "When not typing",
            Self::Tree => "In the list",
            Self::Items => "Arguments, messages and examples",
            Self::Editor => "In the editor",
            Self::Typing => "In any text",
            Self::Dialog => "In forms and pickers",
            Self::Move => "Moving about",
        }
    }
}

/// What must be open for a command to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// Anything in the list.
    Document,
    /// A document that can be edited, which a prompt defined in code can't.
    File,
    /// A document that reads as a prompt, which other kinds of file and broken files don't.
    Prompt,
    /// A prompt that can be edited.
    PromptFile,
}

#[derive(Debug)]
pub struct Spec {
    pub command: Command,
    pub scope: Scope,
    /// The default keys. Hints show the first.
    pub keys: &'static [&'static str],
    /// A word or two, for the footer.
    pub label: &'static str,
    pub help: &'static str,
    pub needs: Needs,
}

macro_rules! commands {
    ($($scope:ident { $($name:ident $keys:tt $label:literal $help:literal $(needs $needs:ident)?,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($($name,)*)* }

        pub const TABLE: &[Spec] = &[$($(Spec {
            command: Command::$name,
            scope: Scope::$scope,
            keys: &$keys,
            label: $label,
            help: $help,
            needs: [$(Needs::$needs,)? Needs::Nothing][0],
        },)*)*];
    };
}

commands! {
    Anywhere {
        Save ["ctrl+s"] "save" "Save the open prompt, which publishes it" needs File,
        Back ["esc"] "back" "Step back, keeping what was typed",
        Palette [":", "ctrl+p"] "commands" "Run any command by name",
        Help ["?", "f1"] "help" "Show every key",
        Quit ["q", "ctrl+q", "ctrl+c"] "quit" "Quit, asking first if there are drafts",
        Declare ["ctrl+d"] "declare" "Declare the arguments that the text uses and the file lacks" needs PromptFile,
        UseTwig ["ctrl+t"] "use twig" "Switch the prompt's syntax to twig" needs PromptFile,
        HandOff ["E", "ctrl+o"] "$EDITOR" "Edit the text in $VISUAL or $EDITOR" needs File,
        Run ["R", "ctrl+g"] "run" "Run what the preview shows on a model" needs Document,
        Redraw ["ctrl+l"] "redraw" "Redraw the screen",
    }
    Browse {
        Filter ["/"] "find" "Filter by name, title, description, path and access",
        Edit ["e"] "edit" "Edit the body" needs File,
        Arguments ["a"] "arguments" "Declare arguments: add, edit, reorder, remove" needs PromptFile,
        Values ["v"] "values" "Type trial values, and keep them as an example" needs Prompt,
        Settings ["m"] "settings" "Settings: name, title, description, access, target, syntax" needs PromptFile,
        New ["n"] "new" "New prompt",
        Persona ["p"] "persona" "Preview as the next persona: admin, public, authenticated",
        Groups ["g"] "groups" "Choose the groups to preview with",
        Compare ["c"] "compare" "Compare what each persona and group gets, side by side" needs Document,
        Server ["s"] "server" "Turn the HTTP server on or off",
        Traffic ["t"] "traffic" "Show clients and traffic",
        Problems ["!"] "problems" "List the library's problems, and jump to one",
        Search ["ctrl+f"] "search" "Search the text of every prompt",
        Examples ["x"] "examples" "Switch between the saved examples" needs Prompt,
        RunExamples ["X"] "run examples" "Run all of the prompt's examples on a model, into a grid" needs Prompt,
        Models ["O"] "models" "Choose the models to run on",
        Messages ["M"] "messages" "Messages: add, edit, reorder, remove" needs PromptFile,
        NextText ["]"] "next message" "Show the next message, or the partial in the next prompt" needs Document,
        PreviousText ["["] "previous message" "Show the previous message, or the partial in the previous prompt" needs Document,
        Source ["f"] "file" "Edit the whole file as text, or go back to its body" needs File,
        NewFile ["A"] "add" "Add to the library: a prompt, skill, partial, content, settings or a key",
        ApiKeys ["K"] "keys" "List, add and revoke the keys of HTTP callers",
        NewPartial ["N"] "new partial" "New partial",
        Duplicate ["D"] "duplicate" "Duplicate the prompt" needs PromptFile,
        Rename ["r"] "rename" "Rename or move the file; a partial's includes follow it" needs File,
        ToggleEnabled ["o"] "on/off" "Enable or disable the prompt" needs PromptFile,
        Delete ["d", "delete"] "delete" "Delete the file, after asking" needs File,
        Revert ["u"] "undo" "Undo the last change to the prompt" needs File,
        Discard ["U"] "discard" "Discard the draft and go back to the saved file" needs File,
        Diff ["="] "diff" "Compare the draft with the saved file, or that with git's HEAD" needs File,
        History ["H"] "history" "List the commits that changed it or its partials, and restore one" needs File,
        Review ["V"] "review" "Review what has changed for callers since git's HEAD, drafts included",
        SaveAll ["S"] "save all" "Save every draft",
        Wire ["w"] "JSON" "Show the wire JSON in the preview, or the text again" needs Document,
        NextPiece ["}"] "next piece" "Point at the preview's next piece; Enter goes to its source" needs Document,
        PreviousPiece ["{"] "previous piece" "Point at the preview's previous piece" needs Document,
        FoldValues ["F"] "unfold/fold" "Unfold the preview's long values, or fold them again" needs Document,
        Client ["i"] "client" "Show what one MCP client would make of the prompt" needs Document,
        Yank ["y"] "copy" "Copy the preview to the clipboard" needs Document,
        Connect ["C"] "connect" "Connect a client: show its configuration",
        Starter ["I"] "starter" "Write the starter library into an empty folder",
        Theme ["T"] "theme" "Choose a theme",
        Mouse [] "mouse" "Turn the mouse off, so that the terminal selects text, or on",
        Zoom ["z"] "zoom" "Zoom: give the pane the whole screen, or give it back; the list becomes a table",
        SortNext [","] "sort" "Sort the table by its next column",
        SortReverse ["."] "reverse" "Reverse the table's order",
        FoldAll ["-"] "fold all" "Fold every folder",
        UnfoldAll ["+"] "unfold all" "Unfold every folder",
        NextPane ["tab", "right", "l"] "next pane" "Go to the next pane",
        PreviousPane ["shift+tab", "left", "h"] "previous pane" "Go to the previous pane",
        ListPane ["1"] "list" "Go to the list",
        BodyPane ["2"] "body" "Go to the body",
        ArgumentsPane ["3"] "arguments" "Go to the arguments",
        PreviewPane ["4"] "preview" "Go to the preview",
        AnswerPane ["5"] "answer" "Go to the model's answer",
    }
    Tree {
        Unfold ["right", "l"] "unfold" "Unfold or enter the folder; on a file, go to the next pane",
        Fold ["left", "h"] "fold" "Fold or leave the folder; outside any, go to the previous pane",
    }
    Items {
        Add ["a", "n", "+"] "add" "Add one" needs PromptFile,
        Remove ["d", "delete", "-"] "remove" "Remove this one" needs PromptFile,
        Raise ["K", "shift+up"] "move up" "Move it up" needs PromptFile,
        Lower ["J", "shift+down"] "move down" "Move it down" needs PromptFile,
        Role ["r"] "role" "Switch a message between user and assistant" needs PromptFile,
    }
    Editor {
        Complete ["ctrl+space"] "complete" "Complete an argument, call, filter or partial" needs File,
        Find ["ctrl+f"] "find" "Find in the text" needs File,
    }
    Typing {
        Undo ["ctrl+z"] "undo" "Undo",
        Redo ["ctrl+y", "ctrl+r"] "redo" "Redo",
        SelectAll ["ctrl+a"] "select all" "Select all",
        Copy ["ctrl+c"] "copy" "Copy the selection; with none, cancel",
        Cut ["ctrl+x"] "cut" "Cut the selection",
        Paste ["ctrl+v"] "paste" "Paste what was last cut or copied here",
        NewLine ["ctrl+j", "alt+enter"] "new line" "Start a new line, where Enter would confirm",
    }
    Dialog {
        Confirm ["enter"] "confirm" "Confirm",
        NextField ["tab"] "next" "Go to the next field, or take a completion",
        PreviousField ["shift+tab"] "previous" "Go to the previous field",
        Next ["down", "ctrl+n"] "choose" "Go to the next row or match",
        Previous ["up", "ctrl+p"] "previous" "Go to the previous row or match",
    }
    Move {
        Open ["enter", "ctrl+j"] "open" "Open what is selected",
        Down ["down", "j"] "scroll" "Down",
        Up ["up", "k"] "up" "Up",
        PageDown ["pagedown", "space"] "page down" "A page down",
        PageUp ["pageup"] "page up" "A page up",
        Top ["home"] "top" "To the top",
        Bottom ["end", "G"] "bottom" "To the bottom",
    }
}

impl Command {
    pub fn spec(self) -> &'static Spec {
        &TABLE[self as usize]
    }

    /// What the command is called in `keys.toml` and in the palette.
    pub fn name(self) -> String {
        format!("{self:?}").to_snake_case()
    }
}
