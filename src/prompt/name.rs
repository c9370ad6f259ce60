//! The name that clients ask for a prompt by.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use heck::ToSnakeCase;
use unicode_normalization::UnicodeNormalization;

pub const MAX_NAME_LENGTH: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum BadName {
    #[error("a prompt's name can't be empty")]
    Empty,
    #[error("the name `{0}` has characters other than a-z, 0-9 and _")]
    Characters(String),
    #[error("the name `{0}` is longer than {MAX_NAME_LENGTH} characters")]
    Length(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PromptName(Arc<str>);

impl PromptName {
    /// Checks an explicit `name`, which must already be snake_case.
    pub fn new(name: &str) -> Result<Self, BadName> {
        if name.is_empty() {
            Err(BadName::Empty)
        } else if !is_snake_case(name) {
            Err(BadName::Characters(name.to_owned()))
        } else if name.len() > MAX_NAME_LENGTH {
            Err(BadName::Length(name.to_owned()))
        } else {
            Ok(Self(name.into()))
        }
    }

    /// The snake_case name for any words: `Café Menu` is `cafe_menu`.
    pub fn from_words(words: &str) -> Result<Self, BadName> {
        if is_snake_case(words) {
            return Self::new(words);
        }
        Self::new(&deunicode::deunicode(words).to_snake_case())
    }

    /// The name of a prompt that is named after its path: `Git/commit` is `git-commit`.
    pub fn from_path(path: &str) -> Result<Self, BadName> {
        let lower: String = path.nfc().flat_map(char::to_lowercase).collect();
        let words = lower.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        match words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("-")
        {
            name if name.is_empty() => Err(BadName::Empty),
            name => Ok(Self(name.into())),
        }
    }

    /// The nearest name that the Agent Skills specification allows: `draft_post` is `draft-post`.
    pub fn for_skill(name: &str) -> String {
        let ascii = deunicode::deunicode(name).to_ascii_lowercase();
        let words = ascii.split(|c: char| !c.is_ascii_alphanumeric());
        let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        name.truncate(MAX_NAME_LENGTH);
        match name.trim_end_matches('-') {
            "" => "skill".to_owned(),
            name => name.to_owned(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_snake_case(name: &str) -> bool {
    name.bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

impl Deref for PromptName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for PromptName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_snake_case() -> Result<(), BadName> {
        assert_eq!(&*PromptName::from_words("Café Menu")?, "cafe_menu");
        assert_eq!(&*PromptName::from_words("Cafe\u{301}-menu")?, "cafe_menu");
        assert_eq!(&*PromptName::from_words("step_2__b")?, "step_2__b");
        Ok(())
    }

    #[test]
    fn paths_keep_hyphens_underscores_and_letters() -> Result<(), BadName> {
        assert_eq!(
            &*PromptName::from_path("Git/fix_it-now v1.2")?,
            "git-fix_it-now-v1-2"
        );
        assert_eq!(&*PromptName::from_path("Re\u{301}sume\u{301}")?, "résumé");
        Ok(())
    }

    #[test]
    fn a_written_name_is_never_repaired() {
        assert!(matches!(
            PromptName::new("Draft-post"),
            Err(BadName::Characters(_))
        ));
        assert!(matches!(
            PromptName::new(&"a".repeat(65)),
            Err(BadName::Length(_))
        ));
    }
}
