//! Filters that add, remove or escape HTML.

use std::fmt::{self, Write};

use minijinja::Value;

use super::encoding::{percent_encoded, short_escape};
use super::{Args, Host, unsupported};
use crate::template::error::{Result, render_error};
use crate::template::lexer::is_space;
use crate::template::php::{self, array};

/// Entities stay as they are, and so does a `<` before a space.
pub fn strip_tags(host: &mut dyn Host, args: Args) -> Result<Value> {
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
                // PHP drops a `>` that is within quotes.
                text.extend(["<", &tag.replace('>', ""), ">"]);
            }
        }
    }
    text.push_str(rest);
    text.retain(|c| c != '\0');
    Ok(text.into())
}

/// The length from after a tag's `<` to after its `>`, or `None` if the tag is never closed.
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

/// A value that is not a string is returned unchanged.
pub fn escape(host: &mut dyn Host, args: Args) -> Result<Value> {
    let Some(text) = args.at(0).as_str() else {
        return Ok(args.at(0).clone());
    };
    let write_escaped: fn(&mut String, char) -> fmt::Result = match &*args.text_or(1, "html")? {
        "html" => escape_html,
        "html_attr" => escape_attribute,
        "js" => escape_script,
        "css" => |out, c| write!(out, "\\{:X} ", u32::from(c)),
        "url" => return Ok(percent_encoded(text).into()),
        _ => {
            return Err(render_error(
                "the strategy must be 'html', 'html_attr', 'js', 'css' or 'url'",
            ));
        }
    };
    host.spend(text.len() / 4)?;
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        // Writing to a `String` cannot fail.
        let _ = match c.is_ascii_alphanumeric() {
            true => escaped.write_char(c),
            false => write_escaped(&mut escaped, c),
        };
    }
    Ok(escaped.into())
}

pub fn escape_unless_markup(host: &mut dyn Host, args: Args) -> Result<Value> {
    match php::is_markup(args.at(0)) {
        true => Ok(args.at(0).clone()),
        false => escape(host, args),
    }
}

fn escape_html(out: &mut String, c: char) -> fmt::Result {
    match c {
        '&' => out.write_str("&amp;"),
        '<' => out.write_str("&lt;"),
        '>' => out.write_str("&gt;"),
        '"' => out.write_str("&quot;"),
        '\'' => out.write_str("&#039;"),
        _ => out.write_char(c),
    }
}

fn escape_attribute(out: &mut String, c: char) -> fmt::Result {
    match c {
        ',' | '.' | '-' | '_' | '&' | '<' | '>' | '"' => escape_html(out, c),
        _ if c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r') => out.write_str("&#xFFFD;"),
        _ if c.is_ascii() => write!(out, "&#x{:02X};", u32::from(c)),
        _ => write!(out, "&#x{:04X};", u32::from(c)),
    }
}

fn escape_script(out: &mut String, c: char) -> fmt::Result {
    match (c, short_escape(c).filter(|_| c != '"')) {
        (',' | '.' | '_', _) => out.write_char(c),
        (_, Some(letter)) => write!(out, "\\{letter}"),
        _ => (c.encode_utf16(&mut [0; 2]).iter()).try_for_each(|unit| write!(out, "\\u{unit:04X}")),
    }
}

pub fn line_breaks(host: &mut dyn Host, args: Args) -> Result<Value> {
    let text = host.text(args.at(0))?;
    let (mut marked, mut rest) = (String::with_capacity(text.len()), &*text);
    while let Some(at) = rest.find(['\n', '\r']) {
        let is_pair = matches!(rest.get(at..at + 2), Some("\r\n" | "\n\r"));
        let end = at + 1 + usize::from(is_pair);
        host.append(&mut marked, &rest[..at])?;
        marked.extend(["<br />", &rest[at..end]]);
        rest = &rest[end..];
    }
    Ok((marked + rest).into())
}

pub fn spaceless(host: &mut dyn Host, args: Args) -> Result<Value> {
    let html = host.text(args.at(0))?;
    let mut text = String::with_capacity(html.len());
    for part in html.split_inclusive('>') {
        let tag = Some(part.trim_start_matches(is_space)).filter(|tag| tag.starts_with('<'));
        text.push_str(tag.unwrap_or(part));
    }
    Ok(text.trim_matches(php::TRIM_CHARS).into())
}
