//! Light styling for Markdown. The text stays as it is, with all of its syntax.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::Mark;
use crate::tui::theme::StyleRole;

/// The marks for headings, emphasis, code, links, quotes and list markers. Unfinished text, such
/// as an answer that is still arriving, is styled as far as it goes.
pub fn marks(text: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut done = 0;
    let mut style_up_to = |end: usize, role: Option<StyleRole>| {
        if end > done {
            let range = std::mem::replace(&mut done, end)..end;
            marks.extend(role.map(|role| Mark { range, role }));
        }
    };
    // The style inside each open element. The innermost one that has a style wins.
    let mut open: Vec<Option<StyleRole>> = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        let around = open.last().copied().flatten();
        let (end, role) = match event {
            Event::Start(tag) => {
                open.push(role_of(&tag).or(around));
                let source = &text[range.clone()];
                let indent = source.len() - source.trim_start().len();
                let marker = source.split_whitespace().next();
                let marker = marker.filter(|_| tag == Tag::Item);
                let length = marker.map_or(0, |marker| indent + marker.len());
                (range.start + length, StyleRole::ListMarker)
            }
            Event::End(_) => {
                style_up_to(range.end, open.pop().flatten());
                continue;
            }
            Event::Code(_) => (range.end, StyleRole::Code),
            Event::Rule => (range.end, StyleRole::Muted),
            _ => continue,
        };
        style_up_to(range.start, around);
        style_up_to(end, Some(role));
    }
    marks
}

fn role_of(tag: &Tag) -> Option<StyleRole> {
    Some(match tag {
        Tag::Heading { .. } | Tag::Strong => StyleRole::Strong,
        Tag::Emphasis | Tag::BlockQuote(_) => StyleRole::Emphasis,
        // Indented text in a prompt is seldom code.
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => StyleRole::Code,
        Tag::Link { .. } => StyleRole::Link,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use StyleRole::*;

    fn styled(text: &str) -> Vec<(&str, StyleRole)> {
        let marks = marks(text).into_iter();
        marks.map(|it| (text[it.range].trim(), it.role)).collect()
    }

    #[test]
    fn each_element_is_marked_with_its_syntax() {
        assert_eq!(
            styled(
                "# Plan\n\n- use `ls`\n- be *very* **brief**\n\nSee [it](a.md), snake_case_name."
            ),
            [
                ("# Plan", Strong),
                ("-", ListMarker),
                ("`ls`", Code),
                ("-", ListMarker),
                ("*very*", Emphasis),
                ("**brief**", Strong),
                ("[it](a.md)", Link),
            ]
        );
    }

    #[test]
    fn an_unclosed_fence_is_code_to_the_end() {
        assert_eq!(styled("Run:\n```sh\n# a"), [("```sh\n# a", Code)]);
    }

    #[test]
    fn marks_are_in_order_and_on_character_boundaries() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [
            "# ", "*", "**", "`", "```", "\n", "\n\n", "- ", "1. ", "> ", "[", "](é)", "日", " ",
            "\t", "\r\n", "---", "<a>",
        ];
        for _ in 0..500 {
            let text: String = (0..24)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let mut done = 0;
            for Mark { range, .. } in marks(&text) {
                assert!(done <= range.start && !range.is_empty(), "{text:?}");
                done = range.end;
                assert!(text.get(range).is_some(), "{text:?}");
            }
        }
    }
}
