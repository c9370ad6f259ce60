//! Which parts of a text to colour, and as what.

use std::ops::Range;

use super::roles::{Role, roles};
use crate::prompt::Syntax;
use crate::template::lexer::{Dialect, Kind, lex};
use crate::template::placeholders;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Delimiter,
    Keyword,
    Variable,
    /// `args` and the name after it, or a whole placeholder.
    Argument,
    /// A filter, a test, a function or a method.
    Function,
    String,
    /// Also `true`, `false` and `none`.
    Number,
    Operator,
    Comment,
    Error,
}

/// Ranges are in order and never overlap. Plain text has none, and one may span lines.
pub fn highlight(syntax: Syntax, source: &str) -> Vec<(Range<usize>, Token)> {
    let Some(dialect) = Dialect::of(syntax) else {
        let found = placeholders::find(syntax, source, &[]).into_iter();
        return found.map(|found| (found.range, Token::Argument)).collect();
    };
    let lexemes = lex(dialect, source);
    let mut spans: Vec<(Range<usize>, Token)> = Vec::with_capacity(lexemes.len());
    for (at, (lexeme, role)) in lexemes.iter().zip(roles(dialect, &lexemes)).enumerate() {
        let is_args = |at: usize| lexemes[at].is("args") && !lexemes[at - 1].is(".");
        let is_called = || lexemes.get(at + 1).is_some_and(|next| next.is("("));
        let token = match (lexeme.kind, role) {
            (_, Some(Role::Tag | Role::Keyword)) => Token::Keyword,
            (_, Some(Role::Filter | Role::Test | Role::Function)) => Token::Function,
            (_, Some(Role::Constant)) | (Kind::Number, _) => Token::Number,
            (_, Some(Role::Attribute)) if is_called() => Token::Function,
            (_, Some(Role::Attribute)) if is_args(at - 2) => Token::Argument,
            (_, Some(Role::Variable)) if is_args(at) => Token::Argument,
            (Kind::Name, _) => Token::Variable,
            (Kind::Text, _) => continue,
            (Kind::Comment, _) => Token::Comment,
            (Kind::OpenPrint | Kind::ClosePrint | Kind::OpenTag | Kind::CloseTag, _) => {
                Token::Delimiter
            }
            (Kind::String | Kind::StringStart | Kind::StringMiddle | Kind::StringEnd, _) => {
                Token::String
            }
            (Kind::Symbol, _) => Token::Operator,
            (Kind::Stray, _) => Token::Error,
            (Kind::Unclosed, _) => {
                mark_unclosed(source, lexeme.range(), &mut spans);
                continue;
            }
        };
        spans.push((lexeme.range(), token));
    }
    spans
}

/// Colours only the opener's own line, so that typing `{{` doesn't repaint all that follows.
fn mark_unclosed(source: &str, opener: Range<usize>, spans: &mut Vec<(Range<usize>, Token)>) {
    let first = spans.partition_point(|(range, _)| range.start < opener.start);
    let held = opener.start
        ..spans
            .last()
            .map_or(0, |(range, _)| range.end)
            .max(opener.end);
    let line_end = (source[held.clone()].find('\n')).map_or(held.end, |at| held.start + at);
    spans.truncate(spans.partition_point(|(range, _)| range.end <= line_end));
    match spans.get_mut(first) {
        Some((_, token)) if *token != Token::Comment => *token = Token::Error,
        Some(_) => {}
        None => spans.push((opener, Token::Error)),
    }
}
