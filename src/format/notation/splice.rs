//! Rewrites the parts of a YAML or JSON text that changed. Everything else is copied, and a list
//! item that moves keeps its comments.

use serde_json::Value;

use super::change::Change;
use super::emit::{self, YamlWriter};
use super::merge::{Map, is_identical, match_items};
use super::outline::{
    Child, Outline, Shape, after_colon, column, indentation, line_end, line_start,
};

pub fn yaml(change: &Change, is_fallback: bool) -> Option<String> {
    let Change { text, old, new, .. } = *change;
    let splicer = Splicer::new(change, false, is_fallback);
    let keys = new.as_object()?;
    let Some(root) = Outline::yaml(change.parsed) else {
        let line = |(key, value): (&String, _)| splicer.yaml.line(Some(key), value, 0);
        return Some(text.to_owned() + &keys.iter().map(line).collect::<String>());
    };
    if keys.is_empty() {
        let lines = text.split_inclusive('\n');
        return Some(lines.filter(|line| line.starts_with('#')).collect());
    } else if root.shape != Shape::Block {
        return splicer.bracketed_root(&root, change);
    }
    let start = line_start(text, root.span.start);
    let mut lines = splicer.block(start, &root, old, new)?;
    lines.push(&text[splicer.next_line_start(root.span.end)..]);
    Some(format!("{}{}", &text[..start], lines.text))
}

pub fn json(change: &Change) -> Option<String> {
    match Outline::json(change.parsed) {
        Some(root) => Splicer::new(change, true, false).bracketed_root(&root, change),
        None => Some(emit::json(change.new, 0) + "\n"),
    }
}

/// One child of the new collection, with the child and value that it comes from.
struct NewChild<'a> {
    key: Option<&'a str>,
    new: &'a Value,
    from: Option<(usize, &'a Value)>,
}

fn plan_list<'v>(old: &'v [Value], new: &'v [Value]) -> Vec<NewChild<'v>> {
    let child = |(new, from): (_, Option<usize>)| NewChild {
        key: None,
        new,
        from: from.map(|n| (n, &old[n])),
    };
    new.iter().zip(match_items(old, new)).map(child).collect()
}

/// Keys that come from `<<` have no line of their own, unless `expands_merge` writes them out.
fn plan_map<'v>(
    outline: &Outline,
    old: &'v Map,
    new: &'v Map,
    expands_merge: bool,
) -> Vec<NewChild<'v>> {
    let index_of = |key: &str| outline.children.iter().rposition(|it| it.has_key(key));
    let merge_index = index_of("<<").filter(|_| !expands_merge);
    let mut plan = Vec::new();
    for (key, new) in new {
        let from = index_of(key).zip(old.get(key));
        if merge_index.is_none() || from.is_some() || old.get(key) != Some(new) {
            let key = Some(key.as_str());
            plan.push(NewChild { key, new, from });
        }
    }
    // The merge key stays in its place, since its anchor may be defined just above it.
    if let Some(n) = merge_index {
        let is_above = |it: &NewChild| it.from.is_some_and(|(from, _)| from < n);
        let at = plan.iter().rposition(is_above).map_or(0, |above| above + 1);
        let (key, new) = (Some("<<"), &Value::Null);
        let from = Some((n, new));
        plan.insert(at, NewChild { key, new, from });
    }
    plan
}

#[derive(Default)]
struct Lines {
    text: String,
    /// The text ends in a `|+` block, so a blank line after it would become part of its value.
    absorbs_blank_lines: bool,
}

impl Lines {
    fn push(&mut self, mut more: &str) {
        while self.absorbs_blank_lines
            && let Some((line, rest)) = more.split_once('\n')
            && line.trim().is_empty()
        {
            more = rest;
        }
        self.absorbs_blank_lines &= more.is_empty();
        self.text += more;
    }
}

/// The string that is written last in `value`, or "" if the last scalar is not a string.
fn last_string(value: &Value) -> &str {
    match value {
        Value::Array(items) => items.last().map_or("", last_string),
        Value::Object(map) => map.values().next_back().map_or("", last_string),
        _ => value.as_str().unwrap_or_default(),
    }
}

struct Splicer<'a> {
    text: &'a str,
    json: bool,
    yaml: YamlWriter,
}

impl<'a> Splicer<'a> {
    fn new(change: &Change<'a>, json: bool, is_fallback: bool) -> Self {
        let (text, yaml) = (change.text, YamlWriter::new(change.style, is_fallback));
        Self { text, json, yaml }
    }

    /// The whole text of a file that is one value in brackets.
    fn bracketed_root(&self, root: &Outline, change: &Change) -> Option<String> {
        let value = self.inline(root, change.old, change.new)?;
        let (before, after) = (&self.text[..root.span.start], &self.text[root.span.end..]);
        Some(format!("{before}{value}{after}"))
    }

    fn is_unchanged(&self, outline: &Outline, old: &Value, new: &Value) -> bool {
        is_identical(old, new) && !(self.yaml.is_fallback && outline.has_alias())
    }

    /// The start of the line after the one that holds `at`.
    fn next_line_start(&self, at: usize) -> usize {
        (line_end(self.text, at) + 1).min(self.text.len())
    }

    /// Pairs each new child with the old one that it replaces. `None` unless both values are
    /// collections of one kind, and neither is empty.
    fn plan<'v>(
        &self,
        outline: &Outline,
        old: &'v Value,
        new: &'v Value,
    ) -> Option<Vec<NewChild<'v>>> {
        let plan = match (old, new) {
            _ if outline.children.is_empty() => return None,
            (Value::Array(old), Value::Array(new)) if old.len() == outline.children.len() => {
                plan_list(old, new)
            }
            (Value::Object(old), Value::Object(new)) => {
                plan_map(outline, old, new, self.yaml.is_fallback)
            }
            _ => return None,
        };
        (!plan.is_empty()).then_some(plan)
    }

    /// Whole lines for a block map or list. The lines from `top` on are its first child's comments.
    fn block(&self, top: usize, outline: &Outline, old: &Value, new: &Value) -> Option<Lines> {
        let plan = self.plan(outline, old, new)?;
        let children = &outline.children;
        let column = column(self.text, outline.span.start);
        // The lines above a child: any blank lines, then its comments.
        let above = |n: usize| {
            let start = match n {
                0 => top,
                _ => self.next_line_start(children[n - 1].value.span.end),
            };
            let end = line_start(self.text, children[n].head.start);
            let lines = self.text.get(start..end).unwrap_or_default();
            lines.split_at(line_start(lines, lines.len() - lines.trim_start().len()))
        };
        let mut lines = Lines::default();
        let mut next_unseen = 0;
        let mut keep_comments_of_removed_keys = |lines: &mut Lines, until: usize| {
            for (n, child) in children.iter().enumerate().take(until).skip(next_unseen) {
                let is_kept = |it: &NewChild| it.from.is_some_and(|(from, _)| from == n);
                if new.is_object() && !plan.iter().any(is_kept) {
                    lines.push(above(n).1);
                    for comment in self.comments_inside(child) {
                        lines.push(&format!("{:column$}{comment}\n", ""));
                    }
                }
            }
            next_unseen = next_unseen.max(until);
        };
        for (position, new_child) in plan.iter().enumerate() {
            if new.is_array() && position > 0 {
                lines.push(above(position.min(children.len() - 1)).0);
            }
            let text = match new_child.from {
                Some((n, old)) => {
                    keep_comments_of_removed_keys(&mut lines, n);
                    let (blank, comments) = above(n);
                    lines.push(if new.is_object() { blank } else { "" });
                    lines.push(comments);
                    " ".repeat(column) + &self.entry(&children[n], old, new_child.new)?
                }
                None => self.yaml.line(new_child.key, new_child.new, column),
            };
            lines.text += &text;
            lines.absorbs_blank_lines = !self.yaml.is_fallback
                && last_string(new_child.new).ends_with("\n\n")
                && text.ends_with("\n\n");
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

    /// The comments between a child's key and its value, and the one after the value. Comments
    /// above a collection's first item belong to that item.
    fn comments_inside(&self, child: &Child) -> impl Iterator<Item = &str> {
        let gap = &self.text[child.head.end..child.value.span.start];
        let mut lines: Vec<&str> = gap.lines().collect();
        if child.value.shape == Shape::Block {
            lines.truncate(1);
        }
        let lines = lines.into_iter().chain(self.trailing_comment(&child.value));
        lines.filter_map(|line| line.get(line.find('#')?..))
    }

    /// One child of a block, from its key or dash to the end of its last line.
    fn entry(&self, child: &Child, old: &Value, new: &Value) -> Option<String> {
        let (text, value) = (self.text, &child.value);
        let (start, end) = (child.head.start, self.next_line_start(value.span.end));
        if self.is_unchanged(value, old, new) {
            return Some(text[start..end].to_owned() + &self.kept_blank_lines(old, end));
        }
        let top = self.next_line_start(after_colon(text, &child.head));
        match (value.shape, self.plan(value, old, new)) {
            (Shape::Block, Some(_)) if value.span.start < top => {
                // The first child shares the line of its dash.
                let lines = self.block(line_start(text, value.span.start), value, old, new)?;
                let rest = lines.text.get(column(text, value.span.start)..)?;
                Some(text[start..value.span.start].to_owned() + rest)
            }
            (Shape::Block, Some(_)) => {
                Some(text[start..top].to_owned() + &self.block(top, value, old, new)?.text)
            }
            (Shape::Flow, Some(_)) => {
                let inline = self.inline(value, old, new)?;
                let (before, after) = (&text[start..value.span.start], &text[value.span.end..end]);
                Some(format!("{before}{inline}{after}"))
            }
            _ => Some(self.replaced(child, new)),
        }
    }

    /// The blank lines that end an untouched `|+` block, which are part of its text.
    fn kept_blank_lines(&self, value: &Value, end: usize) -> String {
        let text = last_string(value);
        let needed = (text.len() - text.trim_end_matches('\n').len()).saturating_sub(1);
        let present = self.text[end..]
            .lines()
            .take_while(|line| line.trim().is_empty())
            .count();
        "\n".repeat(if present == needed { needed } else { 0 })
    }

    /// A child of a block whose value is written anew, in the style of the old one.
    fn replaced(&self, child: &Child, new: &Value) -> String {
        let column = column(self.text, child.head.start);
        let raw = &self.text[child.value.span.clone()];
        let mut yaml = self.writer_like(raw);
        let depth = raw
            .lines()
            .skip(1)
            .filter(|line| !line.trim().is_empty())
            .map(indentation)
            .min();
        if let Some(depth) = depth.filter(|_| raw.starts_with(['|', '>'])) {
            yaml.block_indent = depth.saturating_sub(column).clamp(1, 9);
        }
        let mut value = yaml.value(child.key.is_none(), new, column);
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

    /// A writer that uses the same quotes as `raw`.
    fn writer_like(&self, raw: &str) -> YamlWriter {
        YamlWriter {
            quote: raw.chars().next().filter(|c| matches!(c, '"' | '\'')),
            ..self.yaml
        }
    }

    /// A value inside brackets, or a bracketed collection itself.
    fn inline(&self, outline: &Outline, old: &Value, new: &Value) -> Option<String> {
        let (text, children) = (self.text, &outline.children);
        let raw = &text[outline.span.clone()];
        let indent_at = |at| indentation(&text[line_start(text, at)..]);
        if self.is_unchanged(outline, old, new) {
            return Some(raw.to_owned());
        }
        let Some(plan) = self.plan(outline, old, new) else {
            let indent = indent_at(outline.span.start);
            return Some(self.new_inline(self.writer_like(raw), new, indent));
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
        for (position, new_child) in plan.iter().enumerate() {
            out += match (position.checked_sub(1), children.get(position)) {
                (None, _) => "",
                (Some(before), Some(next)) => {
                    text.get(children[before].value.span.end..next.head.start)?
                }
                _ => &comma,
            };
            match new_child.from {
                Some((n, old)) => {
                    out += text.get(children[n].head.start..children[n].value.span.start)?;
                    out += &self.inline(&children[n].value, old, new_child.new)?;
                }
                None => {
                    out += &match new_child.key {
                        Some(key) if self.json => emit::json_text(key) + ": ",
                        Some(key) => self.yaml.key(key) + ": ",
                        None => String::new(),
                    };
                    out += &self.new_inline(self.yaml, new_child.new, indent);
                }
            }
        }
        Some(out + text.get(last.value.span.end..outline.span.end)?)
    }

    fn new_inline(&self, yaml: YamlWriter, value: &Value, indent: usize) -> String {
        if self.json {
            emit::json(value, indent)
        } else {
            yaml.inline(value, true)
        }
    }
}
