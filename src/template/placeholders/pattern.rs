//! Fills a text's placeholders with a caller's values.

use std::borrow::Cow;
use std::ops::Range;

use minijinja::Value;

use super::placeholder::{Reads, TYPED_LINE, is_space};
use super::search::{find_with_escapes, free_text, word_names};
use super::{claude, opencode};
use crate::prompt::{Argument, Syntax};
use crate::template::error::Result;
use crate::template::jinja;
use crate::template::limits::{Budget, Meter};
use crate::template::origins::Recorder;

/// A place where an argument's value goes.
#[derive(Debug)]
pub struct Hole {
    pub range: Range<usize>,
    pub name: Value,
    pub reads: Reads,
    /// The part of the source that is printed when there is no value.
    pub fallback: Range<usize>,
}

#[derive(Debug)]
pub struct Pattern {
    pub syntax: Syntax,
    pub source: Box<str>,
    /// The part of the source that is sent. Some tools drop the white space around it.
    pub body: Range<usize>,
    pub holes: Vec<Hole>,
    /// The declared names of the first positional arguments.
    pub word_names: Vec<String>,
    /// The free-text argument, if there is one. It is appended if no placeholder takes it.
    pub input: Option<&'static str>,
}

/// What was typed after a command's name.
#[derive(Default)]
struct Input {
    line: String,
    words: Vec<String>,
    /// Which of the named words were left out although a later one was given.
    skipped: Vec<bool>,
}

impl Pattern {
    pub fn compile(syntax: Syntax, source: &str, arguments: &[Argument]) -> Self {
        let declared = |name: &str| arguments.iter().any(|argument| argument.name == name);
        let holes = find_with_escapes(syntax, source, arguments)
            .into_iter()
            .filter(|found| found.reads != Reads::Value || declared(found.name))
            .map(|found| Hole {
                name: Value::from(found.name),
                reads: found.reads,
                fallback: match (found.default, found.reads, syntax) {
                    (Some(text), ..) => found.range.end - 1 - text.len()..found.range.end - 1,
                    (_, _, Syntax::Fabric) if found.name != "input" => found.range.clone(),
                    (_, Reads::Word(_) | Reads::Value, Syntax::Claude | Syntax::Skill) => {
                        found.range.clone()
                    }
                    _ => 0..0,
                },
                range: found.range,
            });
        let start = match syntax {
            Syntax::Claude | Syntax::Skill | Syntax::Opencode => {
                source.len() - source.trim_start_matches(is_space).len()
            }
            _ => 0,
        };
        let end = match syntax {
            Syntax::Opencode => source.trim_end_matches(is_space).len().max(start),
            _ => source.len(),
        };
        let names = word_names(syntax, source, arguments).into_iter();
        Self {
            syntax,
            source: source.into(),
            body: start..end,
            holes: holes.collect(),
            word_names: names.map(str::to_owned).collect(),
            input: free_text(syntax).filter(|&name| declared(name)),
        }
    }

    fn is_claude(&self) -> bool {
        matches!(self.syntax, Syntax::Claude | Syntax::Skill)
    }

    /// Whether a value in this hole means that the input is not appended.
    pub fn takes_input(&self, hole: &Hole) -> bool {
        match hole.reads {
            Reads::Value => hole.name.as_str() == self.input,
            reads => reads != Reads::Escape,
        }
    }

    /// The prefix for input that is appended to the text.
    pub fn lead(&self) -> &'static str {
        match (self.syntax, self.source.as_bytes()) {
            _ if self.is_claude() => claude::APPENDED,
            (Syntax::Fabric, [] | [.., b'\n', b'\n']) => "",
            (Syntax::Fabric, [.., b'\n']) => "\n",
            _ => "\n\n",
        }
    }

    pub fn render(
        &self,
        args: &Value,
        budget: &mut Budget,
        recorder: Option<&Recorder>,
    ) -> Result<String> {
        let record = |range: Range<usize>, argument: Option<&str>, text: &str| {
            if let Some(recorder) = recorder {
                argument.inspect(|name| recorder.argument(name, text));
                recorder.print(None, range, text);
            }
        };
        let written = |range: Range<usize>| {
            record(range.clone(), None, &self.source[range.clone()]);
            &self.source[range]
        };
        let input = self.read_input(args, budget)?;
        let mut text = String::with_capacity(self.source.len() + 32 * self.holes.len().min(32));
        let first = self
            .holes
            .first()
            .map_or(self.body.end, |it| it.range.start);
        budget.append(&mut text, written(self.body.start..first))?;
        let mut is_input_taken = false;
        for (n, hole) in self.holes.iter().enumerate() {
            let value = match hole.reads {
                Reads::Value => given(args, &hole.name, budget)?.map(Cow::from),
                reads => self.part_of(&input, reads),
            };
            is_input_taken |= value.is_some() && self.takes_input(hole);
            let argument = value.as_ref().and_then(|_| self.argument_of(hole));
            let value = match &value {
                Some(value) if self.is_claude() => claude::escape(value),
                Some(value) => Cow::from(&**value),
                None => self.source[hole.fallback.clone()].into(),
            };
            record(hole.range.clone(), argument, &value);
            self.join(&mut text, &value, budget)?;
            let next = self.holes.get(n + 1);
            let end = next.map_or(self.body.end, |it| it.range.start);
            self.join(&mut text, written(hole.range.end..end), budget)?;
        }
        if !is_input_taken && !input.line.is_empty() {
            let end = self.body.end..self.body.end;
            record(end.clone(), None, self.lead());
            record(end, self.input, &input.line);
            text.push_str(self.lead());
            match self.is_claude() {
                true => budget.append(&mut text, &claude::escape(&input.line))?,
                false => budget.append(&mut text, &input.line)?,
            }
        }
        if self.syntax == Syntax::Opencode {
            text = text.trim_matches(is_space).to_owned();
        }
        Ok(text)
    }

    /// The argument that a hole's value comes from.
    fn argument_of<'a>(&'a self, hole: &'a Hole) -> Option<&'a str> {
        match hole.reads {
            Reads::Escape => None,
            Reads::NamedWord(position) => self.word_names.get(position).map(String::as_str),
            Reads::Word(position) if self.is_claude() => self
                .word_names
                .get(position)
                .map(String::as_str)
                .or(self.input),
            _ => hole.name.as_str(),
        }
    }

    /// Appends text at one side of a placeholder.
    fn join(&self, text: &mut String, mut next: &str, budget: &mut Budget) -> Result<()> {
        if self.is_claude()
            && let Some(at) = claude::directive_break(text, next)
        {
            text.extend([&next[..at], " "]);
            next = &next[at..];
        }
        budget.append(text, next)
    }

    /// The typed line is the named values in order, followed by the free text.
    fn read_input(&self, args: &Value, budget: &mut Budget) -> Result<Input> {
        let mut input = Input::default();
        for (position, name) in self.word_names.iter().enumerate() {
            if let Some(value) = given(args, &Value::from(name.as_str()), budget)? {
                input.words.resize(position, String::new());
                input.skipped.resize(position, true);
                input.words.push(value);
                input.skipped.push(false);
            }
        }
        let free = match self.input {
            Some(name) => given(args, &Value::from(name), budget)?.unwrap_or_default(),
            None => String::new(),
        };
        let free = match self.syntax {
            Syntax::Fabric | Syntax::Opencode => &free,
            _ => free.trim_matches(is_space),
        };
        let named = input.words.iter().map(|word| claude::quote(word));
        let parts = named.chain((!free.is_empty()).then(|| free.into()));
        input.line = parts.collect::<Vec<_>>().join(" ");
        match self.syntax {
            _ if self.holes.is_empty() => {}
            Syntax::Opencode => input.words = opencode::split(free),
            _ if self.input == Some(TYPED_LINE) => input.words.extend(claude::split(free)),
            _ => {}
        }
        Ok(input)
    }

    /// `None` where the placeholder's fallback applies.
    fn part_of<'a>(&self, input: &'a Input, reads: Reads) -> Option<Cow<'a, str>> {
        let word = |at: usize| input.words.get(at).map(|word| Cow::from(word.as_str()));
        match (reads, self.syntax) {
            (Reads::Value | Reads::Escape, _) => None,
            (Reads::Line, Syntax::Gemini) => {
                let words = input.line.split(is_space).filter(|it| !it.is_empty());
                Some(words.collect::<Vec<_>>().join(" ").into())
            }
            (Reads::Line, _) => Some(input.line.as_str().into()),
            (Reads::WordsFrom(number), _) => Some(opencode::word(&input.words, number, true)),
            (Reads::Word(number), Syntax::Opencode) => {
                Some(opencode::word(&input.words, number, false))
            }
            (Reads::Word(at), _) => word(at).filter(|_| input.skipped.get(at) != Some(&true)),
            (Reads::NamedWord(at), _) => Some(word(at).unwrap_or_default()),
        }
    }
}

fn given(args: &Value, name: &Value, budget: &mut Budget) -> Result<Option<String>> {
    let value = args.get_item(name).unwrap_or_default();
    if value.is_undefined() {
        return Ok(None);
    }
    Ok(Some(jinja::printed(&value, budget)?.to_string()))
}
