//! The words that a syntax offers, each with a line of help, for completion and the manual.

use std::sync::LazyLock;

use crate::prompt::Syntax;
use crate::template::builtins::{self, Builtin};
use crate::template::cms;
use crate::template::jinja::natives::{self, Native};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordKind {
    Variable,
    Tag,
    Filter,
    Test,
    Function,
    /// The name is what follows `cms.`.
    Cms,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub kind: WordKind,
    pub name: &'static str,
    /// How it is written, with its parameters.
    pub signature: String,
    pub help: &'static str,
}

type Lines = &'static [(&'static str, &'static str)];

const VARIABLES: Lines = &[
    ("args", "The caller's arguments"),
    ("cms", "The site's content and settings"),
    ("groups", "The caller's groups"),
    ("loop", "In a loop: index, index0, first, last, length"),
    ("persona", "public, authenticated or admin"),
];

const TAGS: Lines = &[
    ("else", "Otherwise; in a loop, when there are no items"),
    ("endfor", "Ends a loop"),
    ("endif", "Ends a condition"),
    ("endmacro", "Ends a macro"),
    ("endset", "Ends captured text"),
    ("endwith", "Ends a scope"),
    ("for item in list", "Repeat for each item"),
    ("from 'partial' import name", "Take macros from a partial"),
    ("if condition", "Only where the condition holds"),
    ("import 'partial' as name", "Take a partial's macros"),
    ("include 'partial'", "Insert a file from _partials/"),
    ("macro name(parameters)", "Define text that can be called"),
    ("set name = value", "Set a variable, or capture text"),
];

const JINJA_TAGS: Lines = &[
    ("break", "Leave the loop"),
    ("call name(values)", "Call a macro with a body of text"),
    ("continue", "Go on to the loop's next item"),
    ("elif condition", "Otherwise, where this holds"),
    ("endcall", "Ends a call"),
    ("endfilter", "Ends filtered text"),
    ("endraw", "Ends plain text"),
    ("filter name", "Pass the text inside through filters"),
    ("raw", "Plain text, tags and all"),
    ("with name = value", "Variables for the text inside only"),
];

const TWIG_TAGS: Lines = &[
    ("apply filter", "Pass the text inside through filters"),
    ("do expression", "Work out a value and print nothing"),
    ("elseif condition", "Otherwise, where this holds"),
    ("endapply", "Ends filtered text"),
    ("endverbatim", "Ends plain text"),
    ("verbatim", "Plain text, tags and all"),
    ("with {name: value}", "Variables for the text inside only"),
];

/// Sorted by kind and name. The placeholder syntaxes have none.
pub fn vocabulary(syntax: Syntax) -> &'static [Word] {
    static JINJA: LazyLock<Vec<Word>> = LazyLock::new(|| collect(Syntax::Jinja, JINJA_TAGS));
    static TWIG: LazyLock<Vec<Word>> = LazyLock::new(|| collect(Syntax::Twig, TWIG_TAGS));
    match syntax {
        Syntax::Jinja => &JINJA,
        Syntax::Twig => &TWIG,
        _ => &[],
    }
}

fn collect(syntax: Syntax, own_tags: Lines) -> Vec<Word> {
    let mut words = Vec::new();
    let mut add = |kind, name, signature, help| {
        words.push(Word {
            kind,
            name,
            signature,
            help,
        });
    };
    for (kind, lines) in [
        (WordKind::Variable, VARIABLES),
        (WordKind::Tag, TAGS),
        (WordKind::Tag, own_tags),
    ] {
        for &(signature, help) in lines {
            let name = signature.split(' ').next().unwrap_or_default();
            add(kind, name, signature.to_owned(), help);
        }
    }
    let tables: [(WordKind, &[Builtin], &[Native]); 3] = [
        (WordKind::Filter, builtins::FILTERS, natives::FILTERS),
        (WordKind::Test, builtins::TESTS, natives::TESTS),
        (WordKind::Function, builtins::FUNCTIONS, natives::FUNCTIONS),
    ];
    let is_twig = syntax == Syntax::Twig;
    for (kind, builtins, natives) in tables {
        for builtin in builtins.iter().filter(|builtin| is_twig || builtin.shared) {
            add(kind, builtin.name, builtin.to_string(), builtin.help);
        }
        let spelt =
            |native: &&Native| !is_twig && native.signature.starts_with(char::is_alphabetic);
        for native in natives.iter().filter(spelt) {
            add(kind, native.name(), native.signature.into(), native.help);
        }
    }
    for call in cms::CALLS {
        add(WordKind::Cms, call.path, call.to_string(), call.help);
    }
    words.sort_by_key(|word| (word.kind, word.name));
    words
}
