//! Any body and any edit survive a save and a reload.

use fastrand::Rng;

use super::{SAMPLES, edited, load};
use crate::access::Persona;
use crate::format::encoding::{LastLine, normalise};
use crate::format::{Field, Format};
use crate::prompt::{
    Argument, ArgumentKind, ChoiceSource, Content, Example, Message, Prompt, Role, Slot, Syntax,
};

/// What means something to one notation or another.
const PIECES: [&str; 48] = [
    "word",
    "é😀",
    " ",
    "  ",
    "\n",
    "\n",
    "\n\n",
    "\t",
    ": ",
    ":",
    " #",
    "#",
    "- ",
    "---",
    "...",
    "+++",
    "'",
    "\"",
    "'''",
    "\"\"\"",
    "\\",
    "\\n",
    "{{ a }}",
    "{",
    "}",
    "[",
    "]",
    ",",
    "|",
    ">",
    "&a",
    "*a",
    "!x",
    "%",
    "@",
    "`",
    "?",
    "~",
    "null",
    "yes",
    "1.10",
    "0x1F",
    "\r",
    "\u{1b}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "access: public",
];

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..7))
        .map(|_| PIECES[rng.usize(..PIECES.len())])
        .collect()
}

fn given(rng: &mut Rng) -> Option<String> {
    Some(text(rng)).filter(|text| !text.trim().is_empty())
}

fn edit_argument(rng: &mut Rng, holds: impl Fn(Field) -> bool, argument: &mut Argument) {
    match rng.usize(..7) {
        0 => argument.description = given(rng),
        1 => argument.required ^= true,
        2 if holds(Field::ArgumentLabel) => argument.label = given(rng),
        3 if holds(Field::ArgumentType) => argument.kind = ArgumentKind::ALL[rng.usize(..4)],
        4 if holds(Field::ArgumentDefault) => argument.default = given(rng),
        5 if holds(Field::Choices) => {
            argument.choices = rng
                .bool()
                .then(|| (0..rng.usize(..4)).map(|_| text(rng)).collect())
        }
        6 if holds(Field::Provider) => {
            argument.sources = given(rng)
                .map(|id| ChoiceSource::Provider { id })
                .into_iter()
                .collect()
        }
        _ => argument.name = format!("a{}", rng.u32(..)),
    }
}

fn edit(rng: &mut Rng, format: Format, prompt: &mut Prompt) {
    let holds = |field| format.lacks(field).is_none();
    let (arguments, messages) = (prompt.arguments.len(), prompt.messages.len());
    match rng.usize(..19) {
        18 if holds(Field::Groups) => {
            prompt.groups = (0..rng.usize(..3)).map(|n| format!("g{n}")).collect()
        }
        0 if holds(Field::Title) => prompt.title = given(rng),
        1 => prompt.description = given(rng).or(Some("x".into())),
        2 if holds(Field::Enabled) => prompt.enabled ^= true,
        3 if holds(Field::Access) => prompt.access = Persona::ALL.get(rng.usize(..4)).copied(),
        4 if holds(Field::Target) => prompt.target = given(rng).map(|id| id.trim().to_owned()),
        5 if holds(Field::Syntax) => prompt.syntax = Syntax::NAMED[rng.usize(..4)],
        6 if holds(Field::Arguments) => prompt.arguments.insert(
            rng.usize(..=arguments),
            Argument::new(format!("a{}", rng.u32(..))),
        ),
        7 if holds(Field::Arguments) && arguments > 0 => {
            drop(prompt.arguments.remove(rng.usize(..arguments)))
        }
        8 if holds(Field::Arguments) => rng.shuffle(&mut prompt.arguments),
        9..=11 if holds(Field::Arguments) && arguments > 0 => {
            let at = rng.usize(..arguments);
            edit_argument(rng, holds, &mut prompt.arguments[at]);
        }
        12 if holds(Field::Messages) => prompt
            .messages
            .push(Message::new(Role::Assistant, Content::Text(text(rng)))),
        13 if holds(Field::Messages) => {
            rng.shuffle(&mut prompt.messages);
            prompt.messages.truncate(rng.usize(1..=messages));
        }
        14 if holds(Field::Examples) => {
            prompt.examples.truncate(rng.usize(..3));
            prompt.examples.push(Example {
                name: text(rng),
                args: [("a".into(), text(rng))].into(),
                ..Example::default()
            });
        }
        _ => {
            let in_markdown = format
                .file_for("a")
                .extension()
                .is_some_and(|it| it == "md");
            // There the body is the file's own text, so its line ends are the file's too.
            let body = if in_markdown {
                text(rng).replace(['\r', '\u{feff}'], "") + "\n"
            } else {
                text(rng)
            };
            if let Some(old) = prompt.text_mut(Slot {
                message: rng.usize(..messages),
                ..Slot::default()
            }) {
                *old = body;
            }
        }
    }
}

#[test]
fn a_block_that_starts_below_its_key_can_hold_a_quote_mark() {
    let block = "body: # KEEP\n  |-\n  \"Open\n   \nx-owner: me\n";
    let file = format!("description: Old\n{block}");
    let written = edited("a.yaml", &file, |it| it.description = Some("New".into()));
    assert_eq!(written, format!("description: New\n{block}"));
}

#[test]
fn seeded_edits_read_back_as_they_were_made() {
    for (path, start) in SAMPLES {
        for seed in 0..40 {
            let (rng, mut file) = (&mut Rng::with_seed(seed), start.to_owned());
            for _ in 0..8 {
                let (format, before) = load(path, &file);
                let mut wanted = before.clone();
                (0..rng.usize(1..3)).for_each(|_| edit(rng, format, &mut wanted));
                let written = edited(path, &file, |prompt| *prompt = wanted.clone());
                let next = normalise(&written, LastLine::Ended).into_owned();
                let (format_after, got) = load(path, &next);
                if format.lacks(Field::Arguments).is_some() {
                    // These follow from the body unless the file states them.
                    wanted.arguments.clone_from(&got.arguments);
                    if wanted.description == before.description {
                        wanted.description.clone_from(&got.description);
                    }
                }
                assert_eq!(got, wanted, "seed {seed}, from\n{file}\nto\n{next}");
                assert_eq!(
                    format_after.syntax(),
                    format.syntax(),
                    "seed {seed}, from\n{file}\nto\n{next}"
                );
                assert!(
                    path == "turns.yaml"
                        || next.matches("KEEP").count() == start.matches("KEEP").count(),
                    "seed {seed}, from\n{file}\nto\n{next}"
                );
                file = next;
            }
        }
    }
}
