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
    /// The text reads `persona` or `groups`.
    Caller,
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
    if reader.bound().iter().any(|&(_, name)| name == "args") {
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
            || [
                ",", ")", "]", "as", "import", "ignore", "only", "with", "without",
            ]
            .iter()
            .any(|end| next.is(end));
        (string.kind == Kind::String && stands_alone && !string.text.contains('\\')).then(|| {
            let inner = &string.text[1..string.text.len() - 1];
            (string.start + 1..string.start + 1 + inner.len(), inner)
        })
    }

    /// The names that the text gives to variables and macros of its own, each with the tag that does.
    fn bound(&self) -> HashSet<(&'a str, &'a str)> {
        let (mut tag, mut in_targets, mut bound) = ("", false, HashSet::new());
        for (at, lexeme) in self.lexemes.iter().enumerate() {
            match (lexeme.kind, self.roles[at]) {
                (Kind::OpenPrint, _) => (tag, in_targets) = ("", false),
                (_, Some(Role::Tag)) => {
                    tag = lexeme.text;
                    in_targets = matches!(tag, "for" | "set" | "macro" | "call");
                }
                (_, Some(Role::Keyword)) => {
                    in_targets =
                        lexeme.is("import") || lexeme.is("as") && matches!(tag, "import" | "from")
                }
                (Kind::Symbol, _)
                    if tag == "set" && lexeme.is("=") || tag == "call" && lexeme.is(")") =>
                {
                    in_targets = false
                }
                (_, Some(Role::Function)) if tag == "call" => in_targets = false,
                (_, Some(Role::Variable | Role::Label | Role::Function)) => {
                    let is_set_by_with =
                        tag == "with" && (self.is(at + 1, "=") || self.is(at + 1, ":"));
                    if in_targets || is_set_by_with || self.is_arrow_parameter(at) {
                        bound.insert((tag, lexeme.text));
                    }
                }
                _ => {}
            }
        }
        bound
    }

    /// No builtin passes more than three.
    fn is_arrow_parameter(&self, at: usize) -> bool {
        let last = (at..at + 6).step_by(2).find(|&at| !self.is(at + 1, ","));
        self.is(at + 1, "=>")
            || last.is_some_and(|at| self.is(at + 1, ")") && self.is(at + 2, "=>"))
    }

    fn uses(&self) -> Vec<Use<'a>> {
        let words = vocabulary(self.syntax);
        let offers = |kind, name: &str| {
            let mut words = words.iter().filter(|word| word.kind == kind);
            words.any(|word| word.name.split(' ').next() == Some(name))
        };
        let bound = self.bound();
        let own: HashSet<&str> = bound.iter().map(|&(_, name)| name).collect();
        let is_callable = |at: usize, name| match self.syntax {
            Syntax::Twig => bound.contains(&("from", name)) || self.is(at - 1, "macro"),
            _ => own.contains(name) || matches!(name, "caller" | "loop"),
        };
        let named = |kind, range, name| {
            let known = offers(kind, name);
            let kind = match kind {
                WordKind::Filter => UseKind::Filter { name, known },
                _ => UseKind::Test { name, known },
            };
            Use { range, kind }
        };
        let mut found = Vec::new();
        for (at, lexeme, role) in self.names() {
            let (name, range) = (lexeme.text, lexeme.range());
            let here = |kind| {
                Some(Use {
                    range: lexeme.range(),
                    kind,
                })
            };
            found.extend(match (role, name) {
                (Role::Variable, "args") => Some(self.argument(at)),
                (Role::Variable, "cms") if !own.contains(name) => self.cms(at),
                (Role::Variable, "persona" | "groups") if !own.contains(name) => {
                    here(UseKind::Caller)
                }
                (Role::Tag, "include" | "import" | "from") => self.include(at, at + 1),
                (Role::Function, "include") if self.syntax == Syntax::Twig => {
                    self.include(at, at + 2)
                }
                (Role::Function, _) => here(UseKind::Function {
                    name,
                    known: offers(WordKind::Function, name) || is_callable(at, name),
                }),
                (Role::Test, _) => Some(named(WordKind::Test, range, name)),
                (Role::Filter, _) => Some(named(WordKind::Filter, range, name)),
                _ => None,
            });
            if role == Role::Filter && self.syntax == Syntax::Jinja {
                found.extend(
                    self.called_by_name(at)
                        .map(|(kind, (range, name))| named(kind, range, name)),
                );
            }
        }
        found
    }

    /// The filter or test that `map`, `select` and their like are given as a string.
    fn called_by_name(&self, at: usize) -> Option<(WordKind, (Range<usize>, &'a str))> {
        let (kind, place) = match self.lexemes[at].text {
            _ if !self.is(at + 1, "(") => return None,
            "map" => (WordKind::Filter, at + 2),
            "select" | "reject" => (WordKind::Test, at + 2),
            "selectattr" | "rejectattr" if self.is(at + 3, ",") => (WordKind::Test, at + 4),
            _ => return None,
        };
        // Tests such as `==` are known, but are no words to offer.
        let name = self.literal(place).filter(|(_, name)| is_name(name))?;
        Some((kind, name))
    }

    fn argument(&self, at: usize) -> Use<'a> {
        let is_attribute_call = self.is(at + 1, ",") && at >= 2 && self.is(at - 2, "attribute");
        let named = if self.is(at + 1, ".") && self.is(at + 3, "(") {
            // There are no methods, but `args.get("a")` shows which argument is meant.
            self.literal(at + 4).filter(|_| self.is(at + 2, "get"))
        } else if self.is(at + 1, ".") && self.has_role(at + 2, Role::Attribute) {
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
        let kind = UseKind::Include {
            name: literal.as_ref().map(|(_, name)| *name),
            optional: self.ignores_missing(at, name_at),
        };
        let range = literal.map_or_else(|| self.lexemes[at].range(), |(range, _)| range);
        Some(Use { range, kind })
    }

    /// By the tag's words, or by the function's named or fourth argument.
    fn ignores_missing(&self, at: usize, name_at: usize) -> bool {
        let (mut depth, mut commas) = (0, 0);
        for next in self.lexemes.iter().skip(name_at).take(512) {
            match next.text {
                _ if matches!(next.kind, Kind::CloseTag | Kind::ClosePrint) || depth < 0 => break,
                _ if !next.is(next.text) => {}
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "," if depth == 0 && self.has_role(at, Role::Function) => commas += 1,
                "ignore" | "ignore_missing" if depth == 0 => return true,
                _ if commas == 3 => return true,
                _ => {}
            }
        }
        false
    }
}
