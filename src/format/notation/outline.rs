//! Finds where each key and value is written in a file's text.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use yaml_edit::{Mapping, Sequence, YamlFile, YamlNode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Alias,
    /// A map or list with one entry on each line.
    Block,
    /// A map or list in brackets.
    Flow,
}

#[derive(Debug)]
pub struct Outline {
    pub span: Range<usize>,
    pub shape: Shape,
    pub children: Vec<Child>,
}

#[derive(Debug)]
pub struct Child {
    /// `None` for a list item.
    pub key: Option<String>,
    /// The key with any `?` before it, or the dash of a block list's item; empty in a bracketed list.
    pub head: Range<usize>,
    pub value: Outline,
}

impl Child {
    pub fn has_key(&self, key: &str) -> bool {
        self.key.as_deref() == Some(key)
    }
}

impl Outline {
    pub fn scalar(span: Range<usize>) -> Self {
        Self {
            span,
            shape: Shape::Scalar,
            children: Vec::new(),
        }
    }

    pub fn child(&self, key: &str) -> Option<&Child> {
        self.children.iter().rfind(|child| child.has_key(key))
    }

    pub fn has_alias(&self) -> bool {
        self.shape == Shape::Alias || self.children.iter().any(|child| child.value.has_alias())
    }

    pub fn yaml(text: &str) -> Option<Self> {
        let root = YamlFile::parse(&mask_block_quotes(text))
            .tree()
            .document()?
            .as_mapping()?;
        YamlOutliner(text).node(&YamlNode::Mapping(root), 0)
    }

    pub fn json(text: &str) -> Option<Self> {
        Self::json_value(text, serde_json::from_str(text).ok()?)
    }

    fn json_value(text: &str, raw: &RawValue) -> Option<Self> {
        let raw = raw.get();
        let start = raw.as_ptr().addr() - text.as_ptr().addr();
        let values: Vec<(Option<String>, &RawValue)> = match raw.as_bytes().first()? {
            b'{' => {
                let entries: IndexMap<String, _> = serde_json::from_str(raw).ok()?;
                entries
                    .into_iter()
                    .map(|(key, value)| (Some(key), value))
                    .collect()
            }
            b'[' => {
                let items: Vec<_> = serde_json::from_str(raw).ok()?;
                items.into_iter().map(|value| (None, value)).collect()
            }
            _ => return Some(Self::scalar(start..start + raw.len())),
        };
        let mut children: Vec<Child> = Vec::new();
        for (key, value) in values {
            let value = Self::json_value(text, value)?;
            let from = children.last().map_or(start, |child| child.value.span.end);
            let gap = text.get(from..value.span.start)?;
            let head = match key {
                Some(_) => from + gap.find('"')?..from + gap.rfind('"')? + 1,
                None => value.span.start..value.span.start,
            };
            children.push(Child { key, head, value });
        }
        Some(Self {
            span: start..start + raw.len(),
            shape: Shape::Flow,
            children,
        })
    }
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Where the line that holds `at` ends, before its newline.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..]
        .find('\n')
        .map_or(text.len(), |length| at + length)
}

pub fn column(text: &str, at: usize) -> usize {
    at - line_start(text, at)
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Just past the colon of the key at `head`, or past the dash. After `? key`, the colon is on a
/// later line.
pub fn after_colon(text: &str, head: &Range<usize>) -> usize {
    let mut rest = text[head.end..].trim_start_matches([' ', '\t']);
    while text[head.clone()].starts_with("? ") && rest.starts_with(['#', '\n']) {
        rest = rest
            .split_once('\n')
            .map_or("", |(_, next)| next.trim_start_matches(' '));
    }
    let after = rest.strip_prefix(':');
    after.map_or(head.end, |after| text.len() - after.len())
}

/// Replaces the quote marks in each block whose `|` or `>` is on a line below its key. Unless the
/// text is indented more than that line, `yaml_edit` would take one as the start of a string.
fn mask_block_quotes(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    // The columns of a key that has no value yet, and of the key whose block we are in.
    let (mut open_key, mut block_key) = (None::<usize>, None::<usize>);
    for line in text.split_inclusive('\n') {
        block_key = block_key.filter(|&key| indentation(line) > key || line.trim().is_empty());
        if block_key.is_some() {
            masked += &line.replace(['"', '\''], "_");
            continue;
        }
        masked += line;
        let code = line.split_once(" #").map_or(line, |it| it.0).trim();
        if code.is_empty() || code.starts_with('#') {
            continue;
        }
        block_key = open_key.filter(|_| code.starts_with(['|', '>']));
        let column = line.len() - line.trim_start_matches([' ', '-']).len();
        open_key = code.ends_with(':').then_some(column);
    }
    masked
}

/// Builds the outline of a YAML text.
struct YamlOutliner<'a>(&'a str);

impl YamlOutliner<'_> {
    /// `parent` is the start of the key or dash that the node belongs to.
    fn node(&self, node: &YamlNode, parent: usize) -> Option<Outline> {
        let span = self.span(node)?;
        let collection = |is_flow| if is_flow { Shape::Flow } else { Shape::Block };
        let (shape, children) = match node {
            YamlNode::Mapping(map) => (collection(map.is_flow_style()), self.entries(map)?),
            YamlNode::Sequence(list) => (
                collection(list.is_flow_style()),
                self.items(list, span.start)?,
            ),
            YamlNode::Alias(_) => (Shape::Alias, Vec::new()),
            _ => (Shape::Scalar, Vec::new()),
        };
        let raw = &self.0[span.clone()];
        let span = match shape {
            Shape::Flow => span.start..span.start + raw.rfind([']', '}'])? + 1,
            Shape::Block => children.first()?.head.start..children.last()?.value.span.end,
            _ if raw.starts_with(['|', '>']) => {
                span.start..self.block_end(span.start, column(self.0, parent))
            }
            _ => span,
        };
        Some(Outline {
            span,
            shape,
            children,
        })
    }

    fn span(&self, node: &YamlNode) -> Option<Range<usize>> {
        let range = node.byte_range();
        let raw = self.0.get(range.start as usize..range.end as usize)?;
        let raw = raw.trim_ascii_end();
        let end = range.start as usize + raw.len();
        Some(end - raw.trim_ascii_start().len()..end)
    }

    /// A blank value gets an empty span just after its colon or dash.
    fn value(&self, node: Option<YamlNode>, head: &Range<usize>) -> Option<Outline> {
        match node.filter(|node| self.span(node).is_some_and(|span| !span.is_empty())) {
            Some(node) => self.node(&node, head.start),
            None => {
                let at = after_colon(self.0, head);
                Some(Outline::scalar(at..at))
            }
        }
    }

    fn entries(&self, map: &Mapping) -> Option<Vec<Child>> {
        let child = |entry: yaml_edit::MappingEntry| {
            let key = entry.key_node()?;
            let mut head = self.span(&key)?;
            let name = key
                .as_scalar()
                .map_or_else(|| self.0[head.clone()].to_owned(), |key| key.as_string());
            if let Some(before) = self.0[..head.start].trim_end_matches(' ').strip_suffix('?') {
                head.start = before.len();
            }
            Some(Child {
                key: Some(name),
                value: self.value(entry.value_node(), &head)?,
                head,
            })
        };
        map.entries().map(child).collect()
    }

    fn items(&self, list: &Sequence, start: usize) -> Option<Vec<Child>> {
        let mut children: Vec<Child> = Vec::new();
        for node in list.values() {
            let head = if list.is_flow_style() {
                let at = self.span(&node)?.start;
                at..at
            } else {
                let dash =
                    self.dash(children.last().map_or(start, |child| child.value.span.end))?;
                dash..dash + 1
            };
            children.push(Child {
                key: None,
                value: self.value(Some(node), &head)?,
                head,
            });
        }
        Some(children)
    }

    /// The next dash from `at` that is not in a comment.
    fn dash(&self, mut at: usize) -> Option<usize> {
        loop {
            at += self.0[at..].find(['-', '#'])?;
            if self.0[at..].starts_with('-') {
                return Some(at);
            }
            at = line_end(self.0, at);
        }
    }

    /// The end of the last line that holds any of a `|` or `>` block's text.
    fn block_end(&self, header: usize, parent: usize) -> usize {
        let indicators = self.0[header..]
            .split_whitespace()
            .next()
            .unwrap_or_default();
        let mut end = header + indicators.len();
        let mut at = line_end(self.0, header);
        let lines = || self.0[line_end(self.0, header)..].split('\n').skip(1);
        let stated = indicators
            .chars()
            .find_map(|c| c.to_digit(10))
            .map(|n| parent + n as usize);
        let first = lines()
            .find(|line| indentation(line) < line.len())
            .map(indentation);
        let depth = stated.or(first).unwrap_or_default().max(parent + 1);
        for line in lines().take_while(|line| indentation(line) >= depth.min(line.len())) {
            at += 1 + line.len();
            if line.len() > depth {
                end = at;
            }
        }
        end
    }
}
