//! A result's messages as a page: text as it is, and a line for anything else.

use rmcp::model::{ContentBlock, PromptMessage, Role};

use crate::registry::{Placeholder, Rendered};
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;

/// The usual rule of thumb for English.
const BYTES_PER_TOKEN: usize = 4;

/// Splits off the summary line that any content other than text starts with.
fn split_summary<'a>(content: &ContentBlock, text: &'a str) -> (&'a str, &'a str) {
    match content {
        ContentBlock::Text(_) => ("", text),
        _ => text.split_at(text.find('\n').unwrap_or(text.len())),
    }
}

pub fn page(messages: &[PromptMessage], placeholders: &[Placeholder]) -> Page {
    let mut page = Page::default();
    for message in messages {
        match message.role {
            Role::User => page.paragraph("user", StyleRole::Heading),
            Role::Assistant => page.paragraph("assistant", StyleRole::Reply),
        };
        page.push("\n", StyleRole::Text);
        let text = Rendered::text_of(&message.content);
        let (summary, text) = split_summary(&message.content, &text);
        push_marked(page.push(summary, StyleRole::Literal), text, placeholders);
    }
    page
}

/// Adds text with its placeholders marked. A number can't be recognised, so the notes name it.
fn push_marked(page: &mut Page, text: &str, placeholders: &[Placeholder]) {
    let mut done = 0;
    for (at, _) in text.match_indices('‹') {
        if let Some(found) = placeholders
            .iter()
            .find(|placeholder| at >= done && text[at..].starts_with(&placeholder.text))
        {
            page.push(&text[done..at], StyleRole::Text)
                .push(&found.text, StyleRole::Placeholder);
            done = at + found.text.len();
        }
    }
    page.push(&text[done..], StyleRole::Text);
}

/// What `render --json` prints.
pub fn wire(messages: &[PromptMessage]) -> String {
    format!("{:#}", serde_json::json!({ "messages": messages }))
}

/// The same, with its keys highlighted.
pub fn wire_page(messages: &[PromptMessage]) -> Page {
    let mut page = Page::default();
    for line in wire(messages).split_inclusive('\n') {
        let key = line
            .find("\": ")
            .filter(|_| line.trim_start().starts_with('"'))
            .map_or(0, |at| at + 1);
        page.push(&line[..key], StyleRole::Variable)
            .push(&line[key..], StyleRole::Text);
    }
    page
}

pub fn tokens(messages: &[PromptMessage]) -> String {
    let length = |message: &PromptMessage| {
        split_summary(&message.content, &Rendered::text_of(&message.content))
            .1
            .len()
    };
    match messages
        .iter()
        .map(length)
        .sum::<usize>()
        .div_ceil(BYTES_PER_TOKEN)
    {
        1 => "about 1 token".to_owned(),
        count => format!("about {count} tokens"),
    }
}
