//! Keys: reading and naming them, and which command each one runs.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

use super::command::{Command, Scope, TABLE};
use crate::spelling;

const NAMED: [(&str, KeyCode); 15] = [
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Tab", KeyCode::Tab),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Insert", KeyCode::Insert),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
];

/// A key press, normalized so that it is the same however the terminal reported it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub ctrl: bool,
    pub alt: bool,
    /// Never set for a character, since its case already shows Shift.
    pub shift: bool,
}

impl Key {
    pub const fn plain(code: KeyCode) -> Self {
        Self {
            code,
            ctrl: false,
            alt: false,
            shift: false,
        }
    }

    /// The character that this key types, if it types one.
    pub fn text(self) -> Option<char> {
        self.code.as_char().filter(|_| !self.ctrl && !self.alt)
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let held = |modifier| event.modifiers.contains(modifier);
        let (ctrl, alt) = (held(KeyModifiers::CONTROL), held(KeyModifiers::ALT));
        match event.code {
            // Windows reports AltGr as Ctrl+Alt, and many layouts need it for braces.
            KeyCode::Char(c) if ctrl && alt && !c.is_ascii_alphabetic() => Self::plain(event.code),
            // Some terminals send Ctrl+H for Backspace.
            KeyCode::Char('h') if ctrl => Self {
                alt,
                ..Self::plain(KeyCode::Backspace)
            },
            KeyCode::Char(_) => Self {
                code: event.code,
                ctrl,
                alt,
                shift: false,
            },
            KeyCode::BackTab => Self {
                code: KeyCode::Tab,
                ctrl,
                alt,
                shift: true,
            },
            code => Self {
                code,
                ctrl,
                alt,
                shift: held(KeyModifiers::SHIFT),
            },
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unknown = || format!("`{text}` is not a key; write it like `x`, `X`, `ctrl+x` or `f2`");
        let mut modifiers = KeyModifiers::NONE;
        let mut name = text;
        while let Some((modifier, rest)) = name.split_once('+').filter(|_| name != "+") {
            modifiers |= match modifier.to_ascii_lowercase().as_str() {
                "ctrl" => KeyModifiers::CONTROL,
                "alt" => KeyModifiers::ALT,
                "shift" => KeyModifiers::SHIFT,
                _ => return Err(unknown()),
            };
            name = rest;
        }
        let code = match name.parse::<char>() {
            Ok(c) if modifiers.contains(KeyModifiers::CONTROL) => {
                KeyCode::Char(c.to_ascii_lowercase())
            }
            Ok(c) if modifiers.contains(KeyModifiers::SHIFT) => {
                KeyCode::Char(c.to_ascii_uppercase())
            }
            Ok(c) => KeyCode::Char(c),
            Err(_) => NAMED
                .iter()
                .find_map(|(known, code)| known.eq_ignore_ascii_case(name).then_some(*code))
                .or_else(|| name.strip_prefix(['f', 'F'])?.parse().ok().map(KeyCode::F))
                .ok_or_else(unknown)?,
        };
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (held, name) in [
            (self.ctrl, "Ctrl+"),
            (self.alt, "Alt+"),
            (self.shift, "Shift+"),
        ] {
            if held {
                f.write_str(name)?;
            }
        }
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::Char(c)) if self.ctrl => write!(f, "{}", c.to_ascii_uppercase()),
            (None, code) => write!(f, "{code}"),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a key, or a list of keys")]
enum Binding {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Keymap {
    /// The user's bindings come first, so they take a key from the command that had it.
    bindings: Vec<(Key, Command)>,
}

impl Default for Keymap {
    fn default() -> Self {
        let bindings = TABLE.iter().flat_map(|spec| {
            let keys = spec.keys.iter().filter_map(|key| key.parse().ok());
            keys.map(|key| (key, spec.command))
        });
        Self {
            bindings: bindings.collect(),
        }
    }
}

impl Keymap {
    /// The defaults, with each command that `toml` names bound to its keys there instead.
    pub fn with_overrides(toml: &str) -> Result<Self, String> {
        let overrides: BTreeMap<String, Binding> =
            toml_edit::de::from_str(toml).map_err(|error| error.message().to_owned())?;
        let mut keymap = Self::default();
        for (name, binding) in overrides {
            let command = command_named(&name)?;
            let keys = match binding {
                Binding::One(key) => vec![key],
                Binding::Many(keys) => keys,
            };
            keymap.bindings.retain(|(_, bound)| *bound != command);
            for key in keys.iter().rev() {
                let key: Key = key.parse()?;
                let scope = command.spec().scope;
                keymap.bindings.retain(|(other, bound)| {
                    let rival = bound.spec().scope;
                    // The list's own keys would hide one that was chosen for browsing.
                    let hides =
                        rival == Scope::Tree && matches!(scope, Scope::Browse | Scope::Move);
                    *other != key || !(rival == scope || scope == Scope::Anywhere || hides)
                });
                keymap.bindings.insert(0, (key, command));
            }
        }
        Ok(keymap)
    }

    /// The commands that `key` could mean, narrowest scope first.
    pub fn commands(&self, key: Key, scopes: &[Scope]) -> impl Iterator<Item = Command> {
        scopes.iter().flat_map(move |scope| {
            let bound = self.bindings.iter().filter(move |(bound, _)| *bound == key);
            bound
                .map(|(_, command)| *command)
                .filter(move |command| command.spec().scope == *scope)
        })
    }

    pub fn keys(&self, command: Command) -> impl Iterator<Item = Key> {
        let bound = self
            .bindings
            .iter()
            .filter(move |(_, bound)| *bound == command);
        bound.map(|(key, _)| *key)
    }

    /// How to run a command, for use in a sentence.
    pub fn hint(&self, command: Command) -> String {
        match self.keys(command).next() {
            Some(key) => key.to_string(),
            None => format!(":{}", command.name()),
        }
    }
}

fn command_named(name: &str) -> Result<Command, String> {
    let names: Vec<String> = TABLE.iter().map(|spec| spec.command.name()).collect();
    match names.iter().position(|known| known == name) {
        Some(index) => Ok(TABLE[index].command),
        None => Err(
            match spelling::suggestion(name, names.iter().map(String::as_str)) {
                Some(near) => format!("there is no command `{name}`; did you mean `{near}`?"),
                None => format!("there is no command `{name}`"),
            },
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &str) -> Key {
        text.parse().expect("a key")
    }

    #[test]
    fn every_default_key_runs_its_own_command_and_reads_back_from_its_name() {
        let keymap = Keymap::default();
        for spec in TABLE {
            for text in spec.keys {
                let found: Vec<_> = keymap.commands(key(text), &[spec.scope]).collect();
                assert_eq!(found, [spec.command], "{text}");
                assert_eq!(key(&key(text).to_string()), key(text));
            }
        }
    }

    #[test]
    fn an_override_takes_the_key_from_the_command_that_had_it() {
        let keymap = Keymap::with_overrides("edit = [\"i\", \"f2\"]").expect("valid");
        let run = |text| {
            keymap
                .commands(key(text), &[Scope::Browse])
                .collect::<Vec<_>>()
        };
        assert_eq!(run("i"), [Command::Edit]);
        assert_eq!(run("f2"), [Command::Edit]);
        assert_eq!(run("e"), []);
        assert_eq!(keymap.hint(Command::Client), ":client");
    }

    #[test]
    fn a_misspelt_command_or_key_is_named() {
        let error = |toml| Keymap::with_overrides(toml).expect_err("invalid");
        assert!(error("eddit = \"i\"").contains("did you mean `edit`"));
        assert!(error("edit = \"hyper+i\"").contains("`hyper+i` is not a key"));
    }

    #[test]
    fn alt_gr_types_its_character() {
        let event = KeyEvent::new(
            KeyCode::Char('{'),
            KeyModifiers::CONTROL | KeyModifiers::ALT,
        );
        assert_eq!(Key::from(event).text(), Some('{'));
    }
}
