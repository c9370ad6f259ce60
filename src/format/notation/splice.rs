//! Rewrites the parts of a YAML or JSON text that changed. All else is copied, and a list item
//! that moves takes its comments along.

use serde_json::Value;

use super::emit::{self, Yaml};
use super::merge::{pair, same};
use super::outline::{
    Child, Outline, Shape, after_colon, column, indentation, line_end, line_start,
};
use super::{Change, Notation};

pub fn splice(notation: Notation, change: &Change, cautious: bool) -> Option<String> {
    let Change { text, old, new, .. } = *change;
    let yaml = Yaml::new(change.style, cautious);
    let splicer = Splicer {
        text,
        json: notation == Notation::Json,
        yaml,
    };
    match notation.outline(change.parsed) {
        Some(_) if !splicer.json && new.as_object().is_some_and(|keys| keys.is_empty()) => Some(
            text.split_inclusive('\n')
                .filter(|line| line.starts_with('#'))
                .collect(),
        ),
        Some(root) if root.shape == Shape::Block => {
            let (start, end) = (
                line_start(text, root.span.start),
                splicer.past(root.span.end),
            );
            let mut lines = splicer.block(&root, old, new)?;
            push_lines(&mut lines, &text[end..]);
            Some(format!("{}{}", &text[..start], lines.text))
        }
        Some(root) => {
            let value = splicer.inline(&root, old, new)?;
            Some(format!(
                "{}{value}{}",
                &text[..root.span.start],
                &text[root.span.end..]
            ))
        }
        None if splicer.json => Some(emit::json(new, 0) + "\n"),
        None => {
            let entries = new
                .as_object()?
                .iter()
                .map(|(key, value)| yaml.line(Some(key), value, 0));
            Some(text.to_owned() + &entries.collect::<String>())
        }
    }
}

/// One child of the new collection, with the child and value that it comes from.
struct Planned<'a> {
    key: Option<&'a str>,
    new: &'a Value,
    from: Option<(usize, &'a Value)>,
}

#[derive(Default)]
struct Lines {
    text: String,
    /// They end in a `|+` block, which would take in any blank line after it.
    hungry: bool,
}

fn push_lines(lines: &mut Lines, mut more: &str) {
    while let Some((_, rest)) = more
        .split_once('\n')
        .filter(|(line, _)| lines.hungry && line.trim().is_empty())
    {
        more = rest;
    }
    lines.hungry &= more.is_empty();
    lines.text += more;
}

fn ends_hungry(value: &Value) -> bool {
    match value {
        Value::String(text) => text.ends_with("\n\n"),
        Value::Array(items) => items.last().is_some_and(ends_hungry),
        Value::Object(map) => map.values().next_back().is_some_and(ends_hungry),
        _ => false,
    }
}

struct Splicer<'a> {
    text: &'a str,
    json: bool,
    yaml: Yaml,
}

impl Splicer<'_> {
    fn keeps(&self, outline: &Outline, old: &Value, new: &Value) -> bool {
        same(old, new) && !(self.yaml.cautious && outline.has_alias())
    }

    /// The start of the line after the one that holds `at`.
    fn past(&self, at: usize) -> usize {
        (line_end(self.text, at) + 1).min(self.text.len())
    }

    /// `None` unless both values are collections of one kind, and neither is empty.
    fn plan<'v>(
        &self,
        outline: &Outline,
        old: &'v Value,
        new: &'v Value,
    ) -> Option<Vec<Planned<'v>>> {
        let plan: Vec<Planned> = match (old, new) {
            _ if outline.children.is_empty() => return None,
            (Value::Array(old), Value::Array(new)) if old.len() == outline.children.len() => {
                let planned = |(new, from): (_, Option<usize>)| Planned {
                    key: None,
                    new,
                    from: from.map(|n| (n, &old[n])),
                };
                new.iter().zip(pair(old, new)).map(planned).collect()
            }
            (Value::Object(old), Value::Object(new)) => {
                let place = |key: &str| {
                    outline
                        .children
                        .iter()
                        .rposition(|child| child.key.as_deref() == Some(key))
                };
                // `<<` stands for keys that have no line of their own. Caution writes them out.
                let merge = place("<<").filter(|_| !self.yaml.cautious);
                let inherited = |key: &str, value| {
                    merge.is_some() && place(key).is_none() && old.get(key) == Some(value)
                };
                let own = new.iter().filter(|(key, value)| !inherited(key, *value));
                let own = own.map(|(key, new)| Planned {
                    key: Some(key),
                    new,
                    from: place(key).zip(old.get(key)),
                });
                let mut plan: Vec<Planned> = own.collect();
                // It stays in its place, since its anchor may be defined just above it.
                if let Some(n) = merge {
                    let is_above = |it: &Planned| it.from.is_some_and(|(from, _)| from < n);
                    let at = plan.iter().rposition(is_above).map_or(0, |above| above + 1);
                    let (key, new) = (Some("<<"), &Value::Null);
                    let from = Some((n, new));
                    plan.insert(at, Planned { key, new, from });
                }
                plan
            }
            _ => return None,
        };
        (!plan.is_empty()).then_some(plan)
    }

    /// Whole lines for a block map or list. Comments above its first child are not among them.
    fn block(&self, outline: &Outline, old: &Value, new: &Value) -> Option<Lines> {
        let children = &outline.children;
        self.block_from(
            line_start(self.text, children.first()?.head.start),
            outline,
            old,
            new,
        )
    }

    /// The same, with the lines from `top` on counted as the first child's comments.
    fn block_from(&self, top: usize, outline: &Outline, old: &Value, new: &Value) -> Option<Lines> {
        let plan = self.plan(outline, old, new)?;
        let children = &outline.children;
        let column = column(self.text, outline.span.start);
        // The lines above a child: blank ones, then its comments.
        let above = |n: usize| {
            let start = n
                .checked_sub(1)
                .map_or(top, |n| self.past(children[n].value.span.end));
            let lines = self
                .text
                .get(start..line_start(self.text, children[n].head.start))
                .unwrap_or_default();
            lines.split_at(line_start(lines, lines.len() - lines.trim_start().len()))
        };
        let mut lines = Lines::default();
        let mut passed = 0;
        let mut keep_comments_of_removed_keys = |lines: &mut Lines, until: usize| {
            for (n, child) in children.iter().enumerate().take(until).skip(passed) {
                if new.is_object()
                    && !plan
                        .iter()
                        .any(|kept| kept.from.is_some_and(|from| from.0 == n))
                {
                    push_lines(lines, above(n).1);
                    for comment in self.comments_inside(child) {
                        push_lines(lines, &format!("{:column$}{comment}\n", ""));
                    }
                }
            }
            passed = passed.max(until);
        };
        for (place, planned) in plan.iter().enumerate() {
            if new.is_array() && place > 0 {
                push_lines(&mut lines, above(place.min(children.len() - 1)).0);
            }
            let text = match planned.from {
                Some((n, old)) => {
                    keep_comments_of_removed_keys(&mut lines, n);
                    let (blank, comments) = above(n);
                    push_lines(&mut lines, if new.is_object() { blank } else { "" });
                    push_lines(&mut lines, comments);
                    format!(
                        "{:column$}{}",
                        "",
                        self.entry(&children[n], old, planned.new)?
                    )
                }
                None => self.yaml.line(planned.key, planned.new, column),
            };
            lines.text += &text;
            lines.hungry =
                !self.yaml.cautious && ends_hungry(planned.new) && text.ends_with("\n\n");
        }
        keep_comments_of_removed_keys(&mut lines, children.len());
        Some(lines)
    }

    /// The comment after a scalar or a bracketed value, with the space before it.
    fn trailing_comment(&self, value: &Outline) -> Option<&str> {
        let from = match value.shape {
            Shape::Block => return None,
            _ if self.text[value.span.clone()].starts_with(['|', '>']) => value.span.start,
            _ => value.span.end,
        };
        let rest = &self.text[from..line_end(self.text, from)];
        Some(&rest[rest[..rest.find('#')?].trim_end().len()..])
    }

    /// The comments between a child's key and its value, and the one after the value. Those above
    /// a collection's first item are that item's.
    fn comments_inside(&self, child: &Child) -> impl Iterator<Item = &str> {
        let gap = &self.text[child.head.end..child.value.span.start];
        let line_count = if child.value.shape == Shape::Block {
            1
        } else {
            usize::MAX
        };
        let lines = gap
            .lines()
            .take(line_count)
            .chain(self.trailing_comment(&child.value));
        lines.filter_map(|line| line.get(line.find('#')?..))
    }

    /// One child of a block, from its key or dash to the end of its last line.
    fn entry(&self, child: &Child, old: &Value, new: &Value) -> Option<String> {
        let (text, value) = (self.text, &child.value);
        let (start, end) = (child.head.start, self.past(value.span.end));
        if self.keeps(value, old, new) {
            return Some(text[start..end].to_owned() + &self.kept_blank_lines(old, end));
        }
        let top = self.past(after_colon(text, &child.head));
        match (value.shape, self.plan(value, old, new)) {
            (Shape::Block, Some(_)) if value.span.start < top => {
                // The first child shares the line of its dash.
                let lines = self.block(value, old, new)?.text;
                let rest = lines.get(column(text, value.span.start)..)?;
                Some(text[start..value.span.start].to_owned() + rest)
            }
            (Shape::Block, Some(_)) => {
                Some(text[start..top].to_owned() + &self.block_from(top, value, old, new)?.text)
            }
            (Shape::Flow, Some(_)) => {
                let inline = self.inline(value, old, new)?;
                Some(format!(
                    "{}{inline}{}",
                    &text[start..value.span.start],
                    &text[value.span.end..end]
                ))
            }
            _ => Some(self.replaced(child, new)),
        }
    }

    /// The blank lines that end an untouched `|+` block, which are part of its text.
    fn kept_blank_lines(&self, mut value: &Value, end: usize) -> String {
        while let Some(last) = value
            .as_array()
            .and_then(|items| items.last())
            .or_else(|| value.as_object()?.values().next_back())
        {
            value = last;
        }
        let text = value.as_str().unwrap_or_default();
        let owed = (text.len() - text.trim_end_matches('\n').len()).saturating_sub(1);
        let there = self.text[end..]
            .lines()
            .take_while(|line| line.trim().is_empty())
            .count();
        "\n".repeat(if there == owed { owed } else { 0 })
    }

    fn replaced(&self, child: &Child, new: &Value) -> String {
        let column = column(self.text, child.head.start);
        let raw = &self.text[child.value.span.clone()];
        let mut yaml = self.like(raw);
        let depth = raw
            .lines()
            .skip(1)
            .filter(|line| !line.trim().is_empty())
            .map(indentation)
            .min();
        if let Some(depth) = depth.filter(|_| raw.starts_with(['|', '>'])) {
            yaml.step = depth.saturating_sub(column).clamp(1, 9);
        }
        let mut value = yaml.after(child.key.is_none(), new, column);
        if let Some(comment) = self.trailing_comment(&child.value) {
            value.insert_str(line_end(&value, 0), comment);
        }
        // Comments and an anchor may stand between the colon and the value.
        let colon = after_colon(self.text, &child.head);
        let gap = &self.text[colon..child.value.span.start];
        let is_text = child.value.shape == Shape::Scalar && new.is_string();
        let value = match value.strip_prefix(' ') {
            Some(rest) if is_text && !gap.trim().is_empty() => format!("{gap}{rest}"),
            _ if !gap.contains('#') => value,
            Some(rest) => format!("{}\n{:column$}  {rest}", gap.trim_end(), ""),
            None => format!("{}{value}", gap.trim_end()),
        };
        format!("{}{value}\n", &self.text[child.head.start..colon])
    }

    fn like(&self, raw: &str) -> Yaml {
        Yaml {
            quote: raw.chars().next().filter(|c| matches!(c, '"' | '\'')),
            ..self.yaml
        }
    }

    /// A value inside brackets, or a bracketed collection itself.
    fn inline(&self, outline: &Outline, old: &Value, new: &Value) -> Option<String> {
        let (text, children) = (self.text, &outline.children);
        let raw = &text[outline.span.clone()];
        let indent_at = |at| indentation(&text[line_start(text, at)..]);
        if self.keeps(outline, old, new) {
            return Some(raw.to_owned());
        }
        let Some(plan) = self.plan(outline, old, new) else {
            return Some(self.fresh(self.like(raw), new, indent_at(outline.span.start)));
        };
        let (first, last) = (children.first()?, children.last()?);
        let open = &text[outline.span.start..first.head.start];
        let indent = indent_at(first.head.start);
        let comma = if open.contains('\n') {
            format!(",\n{:indent$}", "")
        } else {
            ", ".to_owned()
        };
        let mut out = open.to_owned();
        for (place, planned) in plan.iter().enumerate() {
            out += match (place.checked_sub(1), children.get(place)) {
                (None, _) => "",
                (Some(before), Some(next)) => {
                    text.get(children[before].value.span.end..next.head.start)?
                }
                _ => &comma,
            };
            match planned.from {
                Some((n, old)) => {
                    out += text.get(children[n].head.start..children[n].value.span.start)?;
                    out += &self.inline(&children[n].value, old, planned.new)?;
                }
                None => {
                    if let Some(key) = planned.key {
                        out += &if self.json {
                            emit::json_text(key)
                        } else {
                            self.yaml.key(key)
                        };
                        out += ": ";
                    }
                    out += &self.fresh(self.yaml, planned.new, indent);
                }
            }
        }
        Some(out + text.get(last.value.span.end..outline.span.end)?)
    }

    fn fresh(&self, yaml: Yaml, value: &Value, indent: usize) -> String {
        if self.json {
            emit::json(value, indent)
        } else {
            yaml.inline(value, true)
        }
    }
}
