//! The arguments, filters, calls and partials that a text names, on every branch.

use std::collections::HashSet;
use std::ops::Range;

use super::roles::{Role, roles};
use super::vocabulary::{WordKind, vocabulary};
use crate::prompt::{Argument, Syntax};
use crate::template::scan::{Dialect, Kind, Lexeme, is_name, scan};
use crate::template::{cms, placeholders};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use<'a> {
    pub range: Range<usize>,
    pub kind: UseKind<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UseKind<'a> {
    Argument(&'a str),
    /// The text may read any argument, as with `args[key]` or a loop over `args`.
    AllArguments,
    Filter {
        name: &'a str,
        known: bool,
    },
    Test {
        name: &'a str,
        known: bool,
    },
    /// A macro that the text defines or imports is known.
    Function {
        name: &'a str,
        known: bool,
    },
    /// `path` is what follows `cms.`, and `first` the first argument where it is a plain string.
    Cms {
        path: String,
        known: bool,
        first: Option<&'a str>,
    },
    /// `name` is `None` where it is worked out while rendering.
    Include {
        name: Option<&'a str>,
        optional: bool,
    },
}

/// In order of place.
pub fn uses(syntax: Syntax, source: &str) -> Vec<Use<'_>> {
    let Some(dialect) = Dialect::of(syntax) else {
        let found = placeholders::find(syntax, source, &[]).into_iter();
        let named = found.map(|found| (found.range, UseKind::Argument(found.name)));
        // These append an argument that the text doesn't place, or reach it by position.
        let appends = matches!(syntax, Syntax::Claude | Syntax::Fabric | Syntax::Gemini);
        let all = appends.then_some((source.len()..source.len(), UseKind::AllArguments));
        let uses = named.chain(all).map(|(range, kind)| Use { range, kind });
        return uses.collect();
    };
    let reader = Reader::new(syntax, dialect, source);
    let mut uses = reader.uses();
    if reader.rebinds_args() {
        let arguments = uses.iter_mut();
        for found in arguments.filter(|found| matches!(found.kind, UseKind::Argument(_))) {
            found.kind = UseKind::AllArguments;
        }
    }
    uses
}

/// Changes each place that names the argument, and no other text.
pub fn rename_argument(syntax: Syntax, source: &str, old: &str, new: &str) -> String {
    let declared = [Argument::new(old)];
    let places: Vec<Range<usize>> = match Dialect::of(syntax) {
        Some(dialect) => (Reader::new(syntax, dialect, source).uses().into_iter())
            .filter(|found| found.kind == UseKind::Argument(old))
            .map(|found| found.range)
            .collect(),
        None => (placeholders::find(syntax, source, &declared).into_iter())
            .filter(|found| found.name == old)
            .filter_map(|found| found.name_range)
            .collect(),
    };
    let mut text = String::with_capacity(source.len());
    let mut done = 0;
    for place in places {
        let before = &source[done..place.start];
        match before
            .trim_end()
            .strip_suffix('.')
            .filter(|_| !is_name(new))
        {
            Some(before) => text.extend([before, "['", new, "']"]),
            None => text.extend([before, new]),
        }
        done = place.end;
    }
    text + &source[done..]
}

struct Reader<'a> {
    syntax: Syntax,
    lexemes: Vec<Lexeme<'a>>,
    roles: Vec<Option<Role>>,
}

impl<'a> Reader<'a> {
    fn new(syntax: Syntax, dialect: Dialect, source: &'a str) -> Self {
        let lexemes = scan(dialect, source);
        let roles = roles(dialect, &lexemes);
        Self {
            syntax,
            lexemes,
            roles,
        }
    }

    fn names(&self) -> impl Iterator<Item = (usize, &Lexeme<'a>, Role)> {
        let all = self.lexemes.iter().zip(&self.roles).enumerate();
        all.filter_map(|(at, (lexeme, role))| Some((at, lexeme, (*role)?)))
    }

    fn is(&self, at: usize, text: &str) -> bool {
        self.lexemes.get(at).is_some_and(|lexeme| lexeme.is(text))
    }

    fn has_role(&self, at: usize, role: Role) -> bool {
        self.roles.get(at) == Some(&Some(role))
    }

    /// A string without escapes that is a whole expression by itself.
    fn literal(&self, at: usize) -> Option<(Range<usize>, &'a str)> {
        let (string, next) = (self.lexemes.get(at)?, self.lexemes.get(at + 1)?);
        let stands_alone = next.kind == Kind::CloseTag
            || self.has_role(at + 1, Role::Keyword) && !next.is("if") && !next.is("or")
            || [",", ")", "]"].iter().any(|end| next.is(end));
        (string.kind == Kind::String && stands_alone && !string.text.contains('\\')).then(|| {
            let inner = &string.text[1..string.text.len() - 1];
            (string.start + 1..string.start + 1 + inner.len(), inner)
        })
    }

    /// Whether some `args` in the text is a variable of its own.
    fn rebinds_args(&self) -> bool {
        let mut tag = "";
        self.names().any(|(at, name, role)| {
            if role == Role::Tag || self.lexemes[at - 1].kind == Kind::OpenPrint {
                tag = name.text;
            }
            let is_bound = tag == "macro"
                || self.is(at - 1, "set")
                || self.is(at - 1, "as")
                || tag == "for" && (self.is(at + 1, "in") || self.is(at + 1, ","))
                || self.is(at + 1, "=>")
                || tag == "with" && (self.is(at + 1, "=") || self.is(at + 1, ":"));
            name.text == "args" && role != Role::Attribute && is_bound
        })
    }

    fn uses(&self) -> Vec<Use<'a>> {
        let words = vocabulary(self.syntax);
        let offers = |kind, name: &str| {
            let mut words = words.iter().filter(|word| word.kind == kind);
            words.any(|word| word.name.split(' ').next() == Some(name))
        };
        let defined: HashSet<&str> = (self.names())
            .filter(|&(at, _, role)| {
                matches!(role, Role::Variable | Role::Label) || self.is(at - 1, "macro")
            })
            .map(|(_, name, _)| name.text)
            .chain(
                ["caller", "loop"]
                    .into_iter()
                    .filter(|_| self.syntax == Syntax::Jinja),
            )
            .collect();
        let found = self.names().filter_map(|(at, lexeme, role)| {
            let name = lexeme.text;
            let kind = match (role, name) {
                (Role::Variable, "args") => return Some(self.argument(at)),
                (Role::Variable, "_context") => UseKind::AllArguments,
                (Role::Variable, "cms") => return self.cms(at),
                (Role::Tag, "include" | "import" | "from") => return self.include(at, at + 1),
                (Role::Function, "include") => return self.include(at, at + 2),
                (Role::Filter, _) => UseKind::Filter {
                    name,
                    known: offers(WordKind::Filter, name),
                },
                (Role::Test, _) => UseKind::Test {
                    name,
                    known: offers(WordKind::Test, name),
                },
                (Role::Function, _) => UseKind::Function {
                    name,
                    known: offers(WordKind::Function, name) || defined.contains(name),
                },
                _ => return None,
            };
            let range = lexeme.range();
            Some(Use { range, kind })
        });
        found.collect()
    }

    fn argument(&self, at: usize) -> Use<'a> {
        let is_attribute_call = self.is(at + 1, ",") && at >= 2 && self.is(at - 2, "attribute");
        let named = if self.is(at + 1, ".") && self.has_role(at + 2, Role::Attribute) {
            Some((self.lexemes[at + 2].range(), self.lexemes[at + 2].text))
        } else if self.is(at + 1, "[") || is_attribute_call {
            self.literal(at + 2)
        } else {
            None
        };
        let (range, kind) = match named {
            Some((range, name)) => (range, UseKind::Argument(name)),
            None => (self.lexemes[at].range(), UseKind::AllArguments),
        };
        Use { range, kind }
    }

    fn cms(&self, at: usize) -> Option<Use<'a>> {
        let step = |at: usize| {
            let is_step = self.is(at + 1, ".") && self.has_role(at + 2, Role::Attribute);
            is_step.then(|| self.lexemes[at + 2].text)
        };
        let name = step(at)?;
        let is_branch = cms::Branch::ROOT.branch(name).is_some();
        let (path, last) = match step(at + 2).filter(|_| is_branch) {
            Some(second) => (format!("{name}.{second}"), at + 4),
            None => (name.to_owned(), at + 2),
        };
        let first = self.literal(last + 2).filter(|_| self.is(last + 1, "("));
        Some(Use {
            range: self.lexemes[at].start..self.lexemes[last].range().end,
            kind: UseKind::Cms {
                known: cms::find(&path).is_some()
                    || path == name && is_branch && !self.is(last + 1, "("),
                first: first.map(|(_, text)| text),
                path,
            },
        })
    }

    fn include(&self, at: usize, name_at: usize) -> Option<Use<'a>> {
        if self.is(name_at, "_self") {
            return None;
        }
        let literal = self.literal(name_at);
        let mut tail = self.lexemes[name_at.min(self.lexemes.len())..]
            .iter()
            .take(64)
            .take_while(|next| !matches!(next.kind, Kind::CloseTag | Kind::ClosePrint));
        let kind = UseKind::Include {
            name: literal.as_ref().map(|(_, name)| *name),
            optional: tail.any(|next| next.is("missing") || next.is("ignore_missing")),
        };
        let range = literal.map_or_else(|| self.lexemes[at].range(), |(range, _)| range);
        Some(Use { range, kind })
    }
}
