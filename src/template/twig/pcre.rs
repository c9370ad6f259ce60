//! The `matches` operator: rewrites a PCRE pattern for Rust's regex engines, and bounds their work.

use std::collections::HashSet;
use std::fmt::Write;
use std::iter::Peekable;
use std::str::Chars;
use std::sync::{Arc, Mutex, OnceLock};

use fancy_regex::{BytesMode, RuntimeError};
use minijinja::Value;

use crate::mutex::lock;
use crate::template::error::{BoxedError, Result, excerpt, render_error};
use crate::template::lexer::is_space;
use crate::template::limits::{Meter, limit};
use crate::template::php;

const MAX_PATTERN_BYTES: usize = 4096;
const MAX_COMPILED_BYTES: usize = 2 << 20;
/// A backtracking search is tried with each of these limits in turn, and is charged for each.
const BACKTRACK_LIMITS: [usize; 4] = [64, 2_000, 50_000, 1_000_000];

/// Caches the last pattern of one `matches` operator, which is nearly always a constant.
#[derive(Default)]
pub struct Matcher(Mutex<Option<Arc<Pattern>>>);

impl Matcher {
    /// 1 or 0, as in PHP.
    pub fn test(&self, subject: &Value, pattern: &Value, meter: &mut dyn Meter) -> Result<Value> {
        let (subject, written) = (php::strict_text(subject)?, php::strict_text(pattern)?);
        let last = || lock(&self.0);
        let known = last().clone().filter(|known| known.written == written);
        let pattern = match known {
            Some(known) => known,
            None => {
                let pattern = Arc::new(Pattern::new(&written)?);
                meter.spend(written.len())?;
                last().insert(pattern).clone()
            }
        };
        let found = pattern.is_match(subject.as_bytes(), meter)?;
        Ok(i64::from(found).into())
    }
}

#[derive(Default)]
struct Pattern {
    written: String,
    rewritten: String,
    is_unicode: bool,
    /// It has a lookaround, a back reference or the like.
    backtracks: bool,
    /// About how many states it has, with counted repeats written out.
    size: usize,
    linear: OnceLock<Result<regex::bytes::Regex>>,
    backtracking: [OnceLock<Result<fancy_regex::Regex>>; BACKTRACK_LIMITS.len()],
}

fn invalid(why: impl ToString) -> BoxedError {
    let why = why.to_string();
    let why = why
        .lines()
        .last()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    render_error(format!("the regular expression is not valid: {why}"))
}

fn unsupported(what: &str) -> BoxedError {
    render_error(format!(
        "`{}` is not supported in a regular expression",
        excerpt(what)
    ))
}

impl Pattern {
    fn new(written: &str) -> Result<Self> {
        if written.len() > MAX_PATTERN_BYTES {
            return Err(limit(format!(
                "the regular expression exceeds the length limit of {MAX_PATTERN_BYTES} bytes"
            )));
        }
        let (body, flags) = split_delimiters(written)?;
        if let Some(flag) = flags.chars().find(|flag| !"imsxuADUS \n".contains(*flag)) {
            return Err(unsupported(&format!("/{flag}")));
        }
        let mut rewriter = Rewriter {
            rest: body.chars().peekable(),
            flags,
            pattern: Self::default(),
            groups: Vec::new(),
            names: HashSet::new(),
            atom: 0,
        };
        rewriter.rewrite()?;
        let inline: String = "is".matches(|flag| flags.contains(flag)).collect();
        let anchor = if flags.contains('A') { r"\A" } else { "" };
        Ok(Self {
            written: written.to_owned(),
            rewritten: format!("{anchor}(?{inline}:{})", rewriter.pattern.rewritten),
            is_unicode: flags.contains('u'),
            ..rewriter.pattern
        })
    }

    fn compiled<'c, T>(
        &self,
        cell: &'c OnceLock<Result<T>>,
        meter: &mut dyn Meter,
        compile: impl FnOnce() -> Result<T>,
    ) -> Result<&'c T> {
        if cell.get().is_none() {
            let per_state = if self.is_unicode { 4_000 } else { 40 };
            meter.spend(2_000 + self.size.min(1_000) * per_state)?;
        }
        cell.get_or_init(compile)
            .as_ref()
            .map_err(BoxedError::clone)
    }

    fn is_match(&self, subject: &[u8], meter: &mut dyn Meter) -> Result<bool> {
        let scan = 2 + subject.len().saturating_mul(self.size) / 32;
        meter.spend(scan)?;
        if !self.backtracks {
            let regex = self.compiled(&self.linear, meter, || {
                let mut builder = regex::bytes::RegexBuilder::new(&self.rewritten);
                builder
                    .unicode(self.is_unicode)
                    .size_limit(MAX_COMPILED_BYTES);
                builder.build().map_err(invalid)
            })?;
            return Ok(regex.is_match(subject));
        }
        for (cell, max) in self.backtracking.iter().zip(BACKTRACK_LIMITS) {
            // Each try may scan the rest of the subject.
            meter.spend(max.saturating_mul(16 + subject.len() / 8) / 16)?;
            let regex = self.compiled(cell, meter, || {
                let mode = if self.is_unicode {
                    BytesMode::UnicodeBytes
                } else {
                    BytesMode::Ascii
                };
                let mut builder = fancy_regex::RegexBuilder::new(&self.rewritten);
                builder
                    .bytes_mode(mode)
                    .backtrack_limit(max)
                    .delegate_size_limit(MAX_COMPILED_BYTES);
                builder.build().map_err(invalid)
            })?;
            match regex.is_match(subject) {
                Err(fancy_regex::Error::RuntimeError(RuntimeError::BacktrackLimitExceeded)) => {}
                Err(fancy_regex::Error::RuntimeError(RuntimeError::StackOverflow)) => break,
                found => return found.map_err(invalid),
            }
        }
        Err(limit(
            "the regular expression exceeded the limit of a million backtracks",
        ))
    }
}

/// The pattern between the delimiters, and the flags after them.
fn split_delimiters(written: &str) -> Result<(&str, &str)> {
    let undelimited = || invalid("it needs delimiters").hint("write it as '/…/'");
    let mut rest = written.trim_start_matches(is_space).chars();
    let opener = rest
        .next()
        .filter(|&c| c.is_ascii_punctuation() && c != '\\');
    let opener = opener.ok_or_else(undelimited)?;
    let closer = "([{<".find(opener).map_or(opener, |at| b")]}>"[at].into());
    let (text, mut depth, mut escaped) = (rest.as_str(), 0, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if escaped => {}
            _ if c == closer && depth == 0 => return Ok((&text[..at], &text[at + 1..])),
            _ if c == closer => depth -= 1,
            _ if c == opener => depth += 1,
            _ => {}
        }
        escaped = c == '\\' && !escaped;
    }
    Err(undelimited())
}

struct Rewriter<'p> {
    rest: Peekable<Chars<'p>>,
    flags: &'p str,
    pattern: Pattern,
    /// The size so far at each open bracket.
    groups: Vec<usize>,
    names: HashSet<String>,
    /// The size of what a repeat would apply to; 0 where there is nothing to repeat.
    atom: usize,
}

impl Rewriter<'_> {
    fn write(&mut self, text: &str) {
        self.pattern.rewritten.push_str(text);
    }

    fn write_backtracking(&mut self, text: &str) {
        self.pattern.backtracks = true;
        self.write(text);
    }

    /// Without `/u`, PCRE reads a character as its bytes.
    fn literal(&mut self, c: char) {
        let out = &mut self.pattern.rewritten;
        if c.is_ascii_alphanumeric() || !c.is_ascii() && self.flags.contains('u') {
            return out.push(c);
        }
        for byte in c.encode_utf8(&mut [0; 4]).bytes() {
            let _ = write!(out, r"\x{byte:02X}");
        }
    }

    fn peek(&self, length: usize) -> String {
        self.rest.clone().take(length).collect()
    }

    /// The next character, inside something that `end` must close.
    fn next_before(&mut self, end: char) -> Result<char> {
        let missing = || invalid(format!("a `{end}` is missing"));
        self.rest.next().ok_or_else(missing)
    }

    /// Consumes and returns everything up to and including `end`.
    fn take_through(&mut self, end: char) -> Result<String> {
        let mut text = String::new();
        while !text.ends_with(end) {
            text.push(self.next_before(end)?);
        }
        Ok(text)
    }

    fn rewrite(&mut self) -> Result<()> {
        let ignores_space = self.flags.contains('x');
        while let Some(c) = self.rest.next() {
            let mut atom = 1;
            match c {
                _ if ignores_space && is_space(c) => continue,
                '#' if ignores_space => {
                    self.rest.find(|&c| c == '\n');
                    continue;
                }
                '*' | '+' | '?' => atom = self.repeat(&c.to_string(), 1)?,
                '{' if let Some(max) = self.count() => {
                    let count = format!("{{{}", self.take_through('}')?);
                    atom = self.repeat(&count, max)?;
                }
                '(' => atom = self.group()?,
                ')' => {
                    let opened_at = self
                        .groups
                        .pop()
                        .ok_or_else(|| invalid("a `(` is missing"))?;
                    atom += self.pattern.size - opened_at;
                    self.write(")");
                }
                '^' | '$' | '|' => atom = self.anchor(c),
                '.' => self.write("."),
                '[' => self.class()?,
                '\\' => self.escape(false)?,
                _ => self.literal(c),
            }
            self.atom = atom;
            self.pattern.size = self.pattern.size.saturating_add(1).min(1 << 30);
        }
        Ok(())
    }

    /// The larger number of `{2}`, `{2,}` or `{2,5}`. Any other `{` is a literal.
    fn count(&self) -> Option<usize> {
        let ahead = self.peek(16);
        let (inside, _) = ahead
            .split_once('}')
            .filter(|(inside, _)| !inside.contains('+'))?;
        let (min, max) = inside.split_once(',').unwrap_or((inside, ""));
        let min = min.parse().ok()?;
        if max.is_empty() {
            Some(min)
        } else {
            max.parse().ok()
        }
    }

    fn repeat(&mut self, quantifier: &str, max: usize) -> Result<usize> {
        if self.atom == 0 {
            return Err(invalid(format!("`{quantifier}` has nothing to repeat")));
        }
        let added = self.atom.saturating_mul(max.saturating_sub(1));
        self.pattern.size = self.pattern.size.saturating_add(added);
        self.write(quantifier);
        match self.rest.next_if(|c| matches!(c, '?' | '+')) {
            Some('+') => self.write_backtracking("+"),
            lazy if lazy.is_some() != self.flags.contains('U') => self.write("?"),
            _ => {}
        }
        Ok(0)
    }

    fn group(&mut self) -> Result<usize> {
        self.groups.push(self.pattern.size);
        self.write("(");
        let ahead = self.peek(5);
        let starts =
            |openers: &[&'static str]| openers.iter().copied().find(|it| ahead.starts_with(it));
        if let Some(opener) = starts(&["?=", "?!", "?<=", "?<!", "?>"]) {
            self.rest.nth(opener.len() - 1);
            self.write_backtracking(opener);
        } else if let Some(opener) = starts(&["?:", "?i:", "?s:", "?-i:", "?i)", "?s)"]) {
            self.rest.nth(opener.len() - 1);
            self.write(opener);
            self.groups.pop_if(|_| opener.ends_with(')'));
        } else if starts(&["?<", "?P<"]).is_some() {
            let name = self.take_through('>')?.replace("?P<", "?<");
            if !self.names.insert(name) {
                return Err(invalid("two groups have one name"));
            }
        } else if starts(&["?", "*"]).is_some() {
            return Err(unsupported(&format!("({}", self.peek(2))));
        }
        Ok(0)
    }

    fn anchor(&mut self, c: char) -> usize {
        let ahead = self.peek(2);
        let is_last = self.groups.is_empty() && (ahead.is_empty() || ahead.starts_with('|'));
        let needs_more = matches!(ahead.as_bytes(), [first, next @ ..]
            if !b"$()|\\[.".contains(first) && !matches!(next, [b'*' | b'?' | b'{']));
        match (c, self.flags.contains('m')) {
            ('^', false) => self.write(r"\A"),
            ('^', true) if needs_more => self.write("(?m:^)"),
            // No line starts after the last line end.
            ('^', true) => self.write_backtracking(r"(?:\A|(?m:^)(?!\z))"),
            ('$', true) => self.write("(?m:$)"),
            ('$', false) if self.flags.contains('D') => self.write(r"\z"),
            ('$', false) if is_last => self.write(r"\n?\z"),
            ('$', false) => self.write_backtracking(r"(?=\n?\z)"),
            _ => self.write("|"),
        }
        0
    }

    fn class(&mut self) -> Result<()> {
        self.write("[");
        if self.rest.next_if_eq(&'^').is_some() {
            self.write("^");
        }
        let (mut is_first, mut starts_range) = (true, false);
        loop {
            let c = self.next_before(']')?;
            let ends_range = self.pattern.rewritten.ends_with('-');
            match c {
                ']' if !is_first => break,
                '-' if starts_range && self.rest.peek() != Some(&']') => self.write("-"),
                '[' if self.rest.peek() == Some(&':') => {
                    let name = format!("[{}", self.take_through(']')?);
                    if self.flags.contains('u') {
                        return Err(unsupported(&format!("{name} with /u")));
                    }
                    self.write(&name);
                }
                '\\' => self.escape(true)?,
                _ => self.literal(c),
            }
            (is_first, starts_range) =
                (false, !ends_range && !self.pattern.rewritten.ends_with('-'));
        }
        self.write("]");
        Ok(())
    }

    fn escape(&mut self, in_class: bool) -> Result<()> {
        let c = self.rest.next().ok_or_else(|| invalid("it ends in `\\`"))?;
        let written = format!("\\{c}");
        match c {
            'd' | 'D' | 'w' | 'W' | 's' | 'S' | 'n' | 'r' | 't' | 'f' => self.write(&written),
            'b' | 'B' | 'A' | 'z' if !in_class => self.write(&written),
            'Z' if !in_class => self.write_backtracking(r"(?=\n?\z)"),
            '1'..='9' if !in_class => self.write_backtracking(&written),
            'p' | 'P' | 'x' => {
                self.write(&written);
                if self.rest.peek() == Some(&'{') {
                    let name = self.take_through('}')?;
                    self.write(&name);
                }
            }
            _ if c.is_ascii_alphanumeric() => return Err(unsupported(&written)),
            _ => self.literal(c),
        }
        Ok(())
    }
}
