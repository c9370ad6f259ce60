//! The Twig parser's state: its position in the lexemes, and the macros and imports so far.

use std::collections::HashMap;
use std::ops::Range;

use super::tree::{self, Expr, Macro, MacroName, Name};
use crate::template::error::{BoxedError, Result, TemplateError, excerpt, syntax_error};
use crate::template::lexer::{Dialect, Kind, Lexeme, is_space, lex};
use crate::template::limits::{check_chain, check_nesting};

/// The names that `import` and `from` have brought in, in a text or in one of its macros.
#[derive(Default)]
pub struct Imports<'s> {
    pub partials: HashMap<&'s str, Option<Name>>,
    pub macros: HashMap<&'s str, MacroName>,
}

pub struct Parser<'s> {
    pub source: &'s str,
    lexemes: Vec<Lexeme<'s>>,
    at: usize,
    /// Open tags and brackets.
    nesting: usize,
    /// How many unfinished expressions are waiting for an operand.
    pub open_expressions: usize,
    /// How often `.parent` has been read.
    pub parents: usize,
    pub imports: Vec<Imports<'s>>,
    pub macros: HashMap<String, Macro>,
    /// Parsing goes on after an unknown filter, test or function, so that all are reported.
    pub unknown_names: Vec<TemplateError>,
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s str) -> Result<Self> {
        let lexemes = lex(Dialect::Twig, source);
        if let Some(opener) = lexemes.iter().find(|lexeme| lexeme.kind == Kind::Unclosed) {
            let message = format!("this `{}` is never closed", opener.text);
            return Err(syntax_error(message).at(opener.range()));
        }
        Ok(Self {
            source,
            lexemes,
            at: 0,
            nesting: 0,
            open_expressions: 0,
            parents: 0,
            imports: vec![Imports::default()],
            macros: HashMap::new(),
            unknown_names: Vec::new(),
        })
    }

    /// Past the end there is an empty lexeme that no rule accepts.
    pub fn peek(&self, ahead: usize) -> Lexeme<'s> {
        let lexeme = self.lexemes.get(self.at + ahead).copied();
        lexeme.unwrap_or(Lexeme {
            kind: Kind::Unclosed,
            text: "",
            start: self.source.len(),
        })
    }

    pub fn behind(&self, back: usize) -> Option<Lexeme<'s>> {
        self.lexemes.get(self.at.checked_sub(back)?).copied()
    }

    pub fn next(&mut self) -> Lexeme<'s> {
        let lexeme = self.peek(0);
        self.at += 1;
        lexeme
    }

    /// Consumes that word or symbol if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0).is(text);
        self.at += usize::from(is_next);
        is_next
    }

    /// Consumes an operator of one or two words. A word counts only before a space or a bracket.
    pub fn eat_operator(&mut self, operator: &str) -> bool {
        let mut words = operator.split(' ').enumerate();
        let length = operator.split(' ').count();
        let last = self.peek(length - 1);
        let after = &self.source[last.range().end..];
        let is_next = words.all(|(at, word)| self.peek(at).is(word))
            && (last.kind == Kind::Symbol
                || after.starts_with(|c| is_space(c) || "()[{".contains(c)));
        self.at += if is_next { length } else { 0 };
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{text}`"))),
        }
    }

    pub fn take(&mut self, kind: Kind, wanted: &str) -> Result<Lexeme<'s>> {
        match self.peek(0).kind == kind {
            true => Ok(self.next()),
            false => Err(self.unexpected(wanted)),
        }
    }

    pub fn name(&mut self) -> Result<Lexeme<'s>> {
        self.take(Kind::Name, "a name")
    }

    pub fn unexpected(&self, wanted: &str) -> BoxedError {
        let found = self.peek(0);
        let fault = syntax_error(format!("expected {wanted}, not `{}`", excerpt(found.text)));
        let fault = match found.text {
            "if" => fault.hint("write `condition ? a : b`, or in a loop `list|filter(x => …)`"),
            "=" => fault.hint("compare with `==`, or strictly with `is same as(…)`"),
            "&" | "|" | "!" => fault.hint("the logical operators are `and`, `or` and `not`"),
            ":" => fault.hint("only filters, tests and functions take named arguments"),
            "..." => fault.hint("`...` goes before an item of a list, a map or a call"),
            _ => fault,
        };
        fault.at(found.range())
    }

    /// From `start` to the end of the last consumed lexeme.
    pub fn range_from(&self, start: usize) -> Range<usize> {
        start..self.behind(1).map_or(start, |last| last.range().end)
    }

    pub fn written(&self, expression: &Expr) -> &'s str {
        &self.source[expression.range.clone()]
    }

    pub fn finish(&self, start: usize, kind: tree::Kind) -> Result<Expr> {
        let (range, chain_length) = (self.range_from(start), kind.operand_chain_length() + 1);
        check_chain(chain_length).map_err(|fault| fault.at(range.clone()))?;
        Ok(Expr {
            kind,
            range,
            chain_length,
        })
    }

    /// Parses the inside of the tag or bracket that was just taken.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        let opener = self.behind(1).map_or(0..0, |opener| opener.range());
        check_nesting(self.nesting).map_err(|fault| fault.at(opener))?;
        let inside = parse(self)?;
        self.nesting -= 1;
        Ok(inside)
    }

    /// Parses comma-separated items up to `closer`. A trailing comma is allowed.
    pub fn items<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.nested(|parser| {
            let mut items = Vec::new();
            while !parser.eat(closer) {
                items.push(item(parser)?);
                if !parser.eat(",") && !parser.peek(0).is(closer) {
                    return Err(parser.unexpected(&format!("`,` or `{closer}`")));
                }
            }
            Ok(items)
        })
    }

    /// Looks in the current macro's imports, then in the text's own.
    pub fn imported<T: Clone>(
        &self,
        find: impl for<'i> Fn(&'i Imports<'s>) -> Option<&'i T>,
    ) -> Option<T> {
        let scopes = [self.imports.last(), self.imports.first()];
        scopes.into_iter().flatten().find_map(find).cloned()
    }
}
