//! Parses Jinja with minijinja's parser, after checking that the tokens can't overflow its stack.

use std::ops::Range;
use std::sync::LazyLock;

use minijinja::machinery::ast::Stmt;
use minijinja::machinery::{Span, Token, parse, tokenize};
use minijinja::syntax::SyntaxConfig;

use super::twig_hints;
use crate::template::error::{Result, syntax_error, unsupported_tag};
use crate::template::limits::{check_chain, check_nesting};

static SYNTAX: LazyLock<SyntaxConfig> = LazyLock::new(|| {
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).keep_trailing_newline(true);
    syntax.build().unwrap_or_default()
});

pub fn tree(source: &str) -> Result<Stmt<'_>> {
    check_tokens(source)?;
    parse_checked(source)
}

/// Parses a source that [`tree`] has accepted before.
pub fn parse_checked(source: &str) -> Result<Stmt<'_>> {
    parse(source, "", SYNTAX.clone()).map_err(|error| {
        // The lexer may point past the end, or into a character.
        let range = error.range().unwrap_or(source.len()..source.len());
        let range = source.floor_char_boundary(range.start)..source.ceil_char_boundary(range.end);
        twig_hints::in_tag(source, range.start)
            .unwrap_or_else(|| syntax_error(error.detail().unwrap_or("invalid syntax")).at(range))
    })
}

/// Passes each piece of text, after whitespace control, and each token of code to `add`.
pub fn pieces(source: &str, add: &mut dyn FnMut(bool, &str)) {
    for token in tokenize(source, false, SYNTAX.clone()) {
        match token {
            Ok((Token::TemplateData(text), _)) => add(false, text),
            Ok((token, _)) => add(true, &format!("{token:?}")),
            Err(_) => return add(true, source),
        }
    }
}

pub fn statements<'t, 's>(tree: &'t Stmt<'s>) -> &'t [Stmt<'s>] {
    match tree {
        Stmt::Template(template) => &template.children,
        other => std::slice::from_ref(other),
    }
}

pub fn place_of(statement: &Stmt) -> Range<usize> {
    macro_rules! span {
        ($($kind:ident)*) => { match statement { $(Stmt::$kind(it) => it.span(),)* } };
    }
    bytes(span!(
        Template EmitExpr EmitRaw ForLoop IfCond WithBlock Set SetBlock AutoEscape FilterBlock Block
        Import FromImport Extends Include Macro CallBlock Continue Break Do
    ))
}

pub fn bytes(span: Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

/// One open bracket, or the tag itself.
#[derive(Default)]
struct Level {
    /// Operations in the current item, and the longest chain in a bracket inside it.
    operations: usize,
    inner: usize,
    longest: usize,
}

impl Level {
    fn end_item(&mut self) -> usize {
        self.longest = self.longest.max(self.operations + self.inner);
        (self.operations, self.inner) = (0, 0);
        self.longest
    }
}

/// The tags and brackets that are open at a token. minijinja recurses on tags, brackets, operators and `elif` alike.
#[derive(Default)]
struct Nesting<'s> {
    /// Each open tag, with the number of `elif` branches in it and in the tags around it.
    tags: Vec<(&'s str, usize)>,
    outer: Vec<Level>,
    level: Level,
    in_set: bool,
}

impl<'s> Nesting<'s> {
    fn branches(&self) -> usize {
        self.tags.last().map_or(0, |tag| tag.1)
    }

    fn tag(&mut self, name: &'s str) -> Result<()> {
        match name {
            "autoescape" | "block" | "extends" => return Err(unsupported_tag(name)),
            "break" | "continue" => {
                let around = self.tags.iter().rfind(|tag| tag.0 != "if");
                if let Some((around, _)) = around.filter(|tag| tag.0 != "for") {
                    return Err(syntax_error(format!("`{name}` cannot leave `{around}`")));
                }
            }
            "if" | "for" | "with" | "set" | "filter" | "macro" | "call" => {
                self.tags.push((name, self.branches()));
                self.in_set = name == "set";
            }
            "elif" => self.tags.last_mut().into_iter().for_each(|tag| tag.1 += 1),
            "else" => {
                let looped = self.tags.last_mut().filter(|tag| tag.0 == "for");
                looped.into_iter().for_each(|tag| tag.0 = "else");
            }
            _ if name.starts_with("end") => drop(self.tags.pop()),
            _ => {}
        }
        Ok(())
    }

    fn token(&mut self, token: &Token) -> Result<()> {
        match token {
            Token::VariableEnd | Token::BlockEnd => {
                (self.level, self.in_set) = Default::default();
                self.outer.clear();
            }
            Token::Assign if self.in_set && self.outer.is_empty() => {
                self.in_set = false;
                self.tags.pop();
            }
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => {
                self.level.operations += 1;
                self.outer.push(std::mem::take(&mut self.level));
            }
            Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                let longest = self.level.end_item();
                self.level = self.outer.pop().unwrap_or_default();
                self.level.inner = self.level.inner.max(longest);
            }
            Token::Comma => drop(self.level.end_item()),
            Token::Ident("and" | "or" | "not" | "in" | "is" | "if") => self.level.operations += 1,
            Token::Ident(_) | Token::Str(_) | Token::String(_) | Token::Int(_) => {}
            Token::Float(_) | Token::TemplateData(_) => {}
            Token::VariableStart | Token::BlockStart => {}
            _ => self.level.operations += 1,
        }
        check_nesting(self.tags.len() + self.outer.len())?;
        check_chain(self.level.operations + self.level.inner + self.branches())
    }
}

fn check_tokens(source: &str) -> Result<()> {
    let mut nesting = Nesting::default();
    let mut opens_tag = false;
    // A bad token ends this loop. The parser stops at the same token, and reports it.
    for (token, span) in tokenize(source, false, SYNTAX.clone()).map_while(Result::ok) {
        let range = bytes(span);
        let written = source.get(range.clone()).unwrap_or_default();
        let after = source.get(range.end..).unwrap_or_default();
        let checked = match token {
            Token::Ident(name) if opens_tag => nesting.tag(name),
            Token::Float(_) if written.ends_with('.') && after.starts_with('.') => {
                Err(twig_hints::range().at(range.start..range.end + 1))
            }
            Token::Str(_) | Token::String(_) => twig_hints::check_string(written),
            _ => nesting.token(&token),
        };
        checked.map_err(|fault| fault.at(range))?;
        opens_tag = matches!(token, Token::BlockStart);
    }
    Ok(())
}
