//! Splits Jinja or Twig into lexemes in linear time, even if the text is not valid.
//!
//! The Twig parser reads these lexemes, and the editor uses them for both syntaxes.

use std::ops::Range;

use crate::prompt::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Jinja,
    Twig,
}

impl Dialect {
    pub fn of(syntax: Syntax) -> Option<Self> {
        match syntax {
            Syntax::Jinja => Some(Self::Jinja),
            Syntax::Twig => Some(Self::Twig),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Comment,
    /// The four delimiters, each with its whitespace mark.
    OpenPrint,
    ClosePrint,
    OpenTag,
    CloseTag,
    Name,
    Number,
    /// With both quotes.
    String,
    /// Parts of a string with `#{…}` in it: `"a #{`, `} b #{` and `} c"`.
    StringStart,
    StringMiddle,
    StringEnd,
    Symbol,
    /// A character that has no meaning in a tag.
    Stray,
    /// Marks a tag, comment or string that has no end. What it holds comes before this.
    Unclosed,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Lexeme<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether this is that word or symbol.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Name | Kind::Symbol) && self.text == text
    }
}

const SYMBOLS: &[&str] = &[
    "<=>", "=>", "==", "!=", "<=", ">=", "**", "//", "...", "..", "??",
];

pub fn is_space(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c >= '\x7f'
}

pub fn is_name(text: &str) -> bool {
    text.chars().all(is_name_part) && text.starts_with(|c: char| !c.is_ascii_digit())
}

/// Whether a tag is an `include` with nothing else on its line, and more lines after it.
/// `inside` is the tag without its delimiters. A tag that trims whitespace doesn't count.
pub fn is_include_on_own_line(source: &str, inside: Range<usize>) -> bool {
    let (Some(before), Some(after)) = (source.get(..inside.start), source.get(inside.end..)) else {
        return false;
    };
    let before = before.trim_end().strip_suffix("{%");
    let before = before.map(|before| before.trim_end_matches([' ', '\t']));
    let after = after.trim_start().strip_prefix("%}\n");
    source[inside.start..].starts_with("include")
        && before.is_some_and(|before| before.is_empty() || before.ends_with('\n'))
        && after.is_some_and(|after| !after.is_empty())
}

/// Restores the line break after an included partial that lacks a final one. Both syntaxes drop
/// the break that follows the tag, which would otherwise join two lines.
pub fn end_line(included: &mut String) {
    if !included.is_empty() && !included.ends_with('\n') {
        included.push('\n');
    }
}

/// Finds a `{#` that belongs to another language, such as the shell's `${#items[@]}` or Markdown's
/// `{#anchor}`. As a comment it would silently remove everything up to the next `#}`.
pub fn accidental_comment(dialect: Dialect, source: &str) -> Option<Range<usize>> {
    memchr::memmem::find(source.as_bytes(), b"{#")?;
    let comments = lex(dialect, source).into_iter();
    let mut comments = comments.filter(|lexeme| lexeme.kind == Kind::Comment);
    comments.find_map(|comment| {
        let inside = &comment.text[2..];
        let brace = inside.find(['{', '}', '\n'])?;
        let is_accident = !inside.starts_with([' ', '\t', '-', '+', '~'])
            && inside[brace..].starts_with('}')
            && !inside[..brace].ends_with('#');
        is_accident.then(|| comment.start..comment.start + 2 + brace + 1)
    })
}

pub fn lex(dialect: Dialect, source: &str) -> Vec<Lexeme<'_>> {
    let mut lexer = Lexer {
        dialect,
        source,
        at: 0,
        lexemes: Vec::with_capacity(64),
    };
    lexer.template();
    lexer.lexemes
}

struct Lexer<'a> {
    dialect: Dialect,
    source: &'a str,
    at: usize,
    lexemes: Vec<Lexeme<'a>>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn take(&mut self, kind: Kind, length: usize) {
        if length > 0 {
            let (start, text) = (self.at, &self.rest()[..length]);
            self.lexemes.push(Lexeme { kind, text, start });
            self.at += length;
        }
    }

    fn unclosed(&mut self, opener: Range<usize>) {
        self.lexemes.push(Lexeme {
            kind: Kind::Unclosed,
            start: opener.start,
            text: &self.source[opener],
        });
    }

    /// The length of the whitespace mark that `text` starts with.
    fn mark(&self, text: &str) -> usize {
        let own = if self.dialect == Dialect::Twig {
            '~'
        } else {
            '+'
        };
        text.starts_with(['-', own]).into()
    }

    fn template(&mut self) {
        while self.at < self.source.len() {
            let bytes = self.rest().as_bytes();
            let opens = |&at: &usize| matches!(bytes.get(at + 1), Some(b'{' | b'%' | b'#'));
            let length = memchr::memchr_iter(b'{', bytes).find(opens);
            self.take(Kind::Text, length.unwrap_or(bytes.len()));
            match self.rest().get(..2) {
                Some("{{") => self.tag(Kind::OpenPrint, Kind::ClosePrint, "}}"),
                Some("{%") => self.statement(),
                Some(_) => self.comment(),
                None => {}
            }
        }
    }

    fn comment(&mut self) {
        let start = self.at;
        let end = self.rest()[2..].find("#}");
        self.take(Kind::Comment, end.map_or(self.rest().len(), |end| end + 4));
        if end.is_none() {
            self.unclosed(start..start + 2);
        }
    }

    fn statement(&mut self) {
        let first = self.lexemes.len();
        self.tag(Kind::OpenTag, Kind::CloseTag, "%}");
        let end = match (&self.lexemes[first..], self.dialect) {
            ([_, name, _], Dialect::Twig) if name.is("verbatim") => "endverbatim",
            ([_, name, _], Dialect::Jinja) if name.is("raw") => "endraw",
            _ => return,
        };
        let rest = self.rest();
        let ends = |&at: &usize| {
            let inside = &rest[at + 2..];
            let inside = inside[self.mark(inside)..].trim_start_matches(is_space);
            inside.strip_prefix(end).is_some_and(|after| {
                let after = after.trim_start_matches(is_space);
                after[self.mark(after)..].starts_with("%}")
            })
        };
        let length = memchr::memmem::find_iter(rest.as_bytes(), "{%").find(ends);
        self.take(Kind::Text, length.unwrap_or(rest.len()));
    }

    fn tag(&mut self, open: Kind, close: Kind, closer: &str) {
        let opener = self.at..self.at + 2;
        self.take(open, 2 + self.mark(&self.rest()[2..]));
        // Each open `{`, and whether it belongs to `#{`. Other brackets can't contain a closing
        // delimiter.
        let mut braces: Vec<bool> = Vec::new();
        loop {
            self.at = self.source.len() - self.rest().trim_start_matches(is_space).len();
            let rest = self.rest();
            let mark = self.mark(rest);
            if rest[mark..].starts_with(closer) && (braces.is_empty() || close == Kind::CloseTag) {
                return self.take(close, mark + 2);
            }
            let next = rest.chars().next();
            let Some(first) = next.filter(|_| !matches!(rest.get(..2), Some("{{" | "{%"))) else {
                return self.unclosed(opener);
            };
            match first {
                '"' | '\'' => self.string(first, &mut braces),
                '}' if braces.pop() == Some(true) => self.string('}', &mut braces),
                '{' => {
                    braces.push(false);
                    self.take(Kind::Symbol, 1);
                }
                // A comment to the end of the line, which no reader of lexemes needs to see.
                '#' if self.dialect == Dialect::Twig => {
                    self.at += rest.find(['\n', '\r']).unwrap_or(rest.len())
                }
                '0'..='9' => self.take(Kind::Number, self.number_length()),
                _ if is_name_part(first) => self.take(Kind::Name, self.name_length()),
                _ if "()[]}?:.,|=<>+-*/%~".contains(first) || rest.starts_with("!=") => {
                    let long = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                    self.take(Kind::Symbol, long.map_or(1, |symbol| symbol.len()));
                }
                _ => self.take(Kind::Stray, first.len_utf8()),
            }
        }
    }

    fn name_length(&self) -> usize {
        let rest = self.rest();
        let bitwise = ["b-and", "b-or", "b-xor"].into_iter().find(|word| {
            let after = rest.strip_prefix(word);
            after.is_some_and(|after| !after.starts_with(is_name_part))
        });
        match bitwise.filter(|_| self.dialect == Dialect::Twig) {
            Some(word) => word.len(),
            None => rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()),
        }
    }

    fn number_length(&self) -> usize {
        let bytes = self.rest().as_bytes();
        let is_digit = |byte: &&u8| match self.dialect {
            Dialect::Twig => byte.is_ascii_digit(),
            Dialect::Jinja => byte.is_ascii_alphanumeric() || **byte == b'_',
        };
        let digits = |from: usize| from + bytes[from..].iter().take_while(is_digit).count();
        let mut end = digits(0);
        if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
            end = digits(end + 1);
        }
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
            end = digits(end + 2);
        }
        end
    }

    /// `first` is a quote, or the `}` after which a string goes on.
    fn string(&mut self, first: char, braces: &mut Vec<bool>) {
        let (start, bytes) = (self.at, self.rest().as_bytes());
        let quote = if first == '\'' { b'\'' } else { b'"' };
        let inserts = quote == b'"' && self.dialect == Dialect::Twig;
        let [whole, cut] = match first {
            '}' => [Kind::StringEnd, Kind::StringMiddle],
            _ => [Kind::String, Kind::StringStart],
        };
        let mut at = 1;
        while let Some(&byte) = bytes.get(at) {
            if byte == quote {
                return self.take(whole, at + 1);
            }
            if inserts && bytes[at..].starts_with(b"#{") {
                braces.push(true);
                return self.take(cut, at + 2);
            }
            at += if byte == b'\\' { 2 } else { 1 };
        }
        self.at = self.source.len();
        self.unclosed(start..start + 1);
    }
}
