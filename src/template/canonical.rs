//! A template without its comments and the spacing inside its tags, for telling whether it changed.

use super::{jinja, placeholders, twig};
use crate::prompt::Syntax;

/// Two templates with the same canonical form render alike. Plain text is its own form in every syntax.
pub fn canonical(syntax: Syntax, source: &str) -> String {
    let mut form = String::with_capacity(source.len());
    let mut add = |is_code: bool, text: &str| match is_code {
        true => form += &format!("\0{syntax:?} {text}\0"),
        false => form += text,
    };
    match syntax {
        Syntax::Jinja => jinja::pieces(source, &mut add),
        Syntax::Twig => twig::pieces(source, &mut add),
        _ => add(!placeholders::find(syntax, source, &[]).is_empty(), source),
    }
    form
}
