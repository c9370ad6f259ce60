//! Filters that add, remove or escape HTML.

use minijinja::Value;

use super::{Args, Host, unsupported};
use crate::template::error::Outcome;
use crate::template::php::{self, array};
use crate::template::scan::is_space;

/// Entities stay as they are, and so does a `<` before a space.
pub fn strip_tags(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    let html = host.text(args.at(0))?;
    let mut allowed = String::new();
    match args.given(1) {
        Some(names) if array::is_array(names) => {
            for name in array::values(names, host)? {
                host.append(&mut allowed, &format!("<{}>", php::strict_text(&name)?))?;
            }
        }
        _ => allowed.push_str(&args.text_or(1, "")?),
    }
    allowed.make_ascii_lowercase();

    let mut text = String::with_capacity(html.len());
    let mut rest = &*html;
    while let Some((before, after)) = rest.split_once('<') {
        text.push_str(before);
        if after.starts_with(is_space) {
            text.push('<');
            rest = after;
            continue;
        }
        let Some(length) = tag_length(after) else {
            rest = "";
            break;
        };
        let tag;
        (tag, rest) = after.split_at(length);
        if !allowed.is_empty() {
            host.spend(allowed.len() / 64)?;
            let name = tag.trim_start_matches('/');
            let end = name.find(|c| is_space(c) || c == '>').unwrap_or(0);
            let name = name[..end].trim_end_matches('/').to_ascii_lowercase();
            if allowed.contains(&format!("<{name}>")) {
                if tag.contains('<') {
                    return unsupported("keeping a tag that holds `<`");
                }
                text.push('<');
                text.push_str(tag);
            }
        }
    }
    text.push_str(rest);
    text.retain(|c| c != '\0');
    Ok(text.into())
}

/// From after a tag's `<` to after its `>`. One that is never closed takes the rest of the text.
fn tag_length(tag: &str) -> Option<usize> {
    if tag.starts_with("!--") {
        return tag[1..].find("-->").map(|at| at + 4);
    }
    let is_code = tag.starts_with('?') && !tag.starts_with("?xml");
    let (mut quote, mut depth) = (None, 0_usize);
    for (at, c) in tag.char_indices() {
        match c {
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(c),
            '<' if !is_code && !tag.starts_with('!') && !tag[at + 1..].starts_with(is_space) => {
                depth += 1;
            }
            '>' if depth > 0 => depth -= 1,
            '>' if !is_code || tag[..at].ends_with('?') => return Some(at + 1),
            _ => {}
        }
    }
    None
}
