//! Themes: a small palette from a TOML file, expanded into a style for each kind of ink.

use include_dir::{Dir, include_dir};
use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

/// The theme of someone who has chosen none.
pub const DEFAULT: &str = "terminal";
/// The theme under `NO_COLOR`.
pub const COLOURLESS: &str = "mono";

/// What a piece of text is for. Text is marked with inks, so it outlives a change of theme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Text,
    Strong,
    Muted,
    Border,
    Accent,
    Heading,
    /// The heading of what the assistant says.
    Reply,
    /// The one in force among a few choices.
    Chosen,
    /// The row under a list's cursor.
    Row,
    Selection,
    Found,
    Good,
    Warning,
    Error,
    /// Laid over the text that an error is about.
    Flaw,
    /// Laid over the text that a warning is about.
    Doubt,
    StandIn,
    Difference,
    /// The words of a diff's line that are new.
    Added,
    Removed,
    Keyword,
    Variable,
    Literal,
    Function,
    Comment,
}

/// A colour that is left out is the terminal's own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Palette {
    background: Option<Color>,
    text: Option<Color>,
    muted: Option<Color>,
    border: Option<Color>,
    selection: Option<Color>,
    accent: Option<Color>,
    good: Option<Color>,
    warning: Option<Color>,
    error: Option<Color>,
    keyword: Option<Color>,
    variable: Option<Color>,
    literal: Option<Color>,
    function: Option<Color>,
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    pub name: String,
    /// The file's opening comment.
    pub about: String,
    palette: Palette,
}

impl Theme {
    pub fn parse(name: &str, toml: &str) -> Result<Self, String> {
        let comment = toml.lines().next().and_then(|line| line.strip_prefix('#'));
        let palette = toml_edit::de::from_str(toml).map_err(|error| {
            let text = error
                .span()
                .and_then(|span| toml.get(span))
                .unwrap_or_default();
            match text.trim_matches(['"', '\'']).parse::<Color>() {
                Err(fault) if error.message().contains(&fault.to_string()) => {
                    format!(
                        "{text} is not a colour; write a name, an index from 0 to 255 or #rrggbb"
                    )
                }
                _ => error.message().to_owned(),
            }
        })?;
        Ok(Self {
            name: name.to_owned(),
            about: comment.unwrap_or_default().trim().to_owned(),
            palette,
        })
    }

    /// The themes in the binary, the default first.
    pub fn built_in() -> Vec<Self> {
        let mut themes: Vec<Self> = BUILT_IN
            .files()
            .filter_map(|file| {
                Self::parse(file.path().file_stem()?.to_str()?, file.contents_utf8()?).ok()
            })
            .collect();
        themes.sort_by_key(|theme| (theme.name != DEFAULT, theme.name.clone()));
        themes
    }

    /// What the screen and every dialog is filled with.
    pub fn base(&self) -> Style {
        Style::reset()
            .fg(self.palette.text.unwrap_or_default())
            .bg(self.palette.background.unwrap_or_default())
    }

    pub fn style(&self, ink: Ink) -> Style {
        let palette = &self.palette;
        let plain = Style::new();
        let tint = |colour: Option<Color>, otherwise: Modifier| match colour {
            Some(colour) => plain.fg(colour),
            None => plain.add_modifier(otherwise),
        };
        let wash = |otherwise: Modifier| match palette.selection {
            Some(colour) => plain.bg(colour),
            None => plain.add_modifier(otherwise),
        };
        let none = Modifier::empty();
        match ink {
            Ink::Text => plain,
            Ink::Strong => plain.bold(),
            Ink::Muted => tint(palette.muted, Modifier::DIM),
            Ink::Border => tint(palette.border, Modifier::DIM),
            Ink::Accent => tint(palette.accent, Modifier::BOLD),
            Ink::Heading => tint(palette.accent, none).bold(),
            Ink::Reply => tint(palette.keyword, none).bold(),
            Ink::Chosen => tint(palette.accent, none).bold().reversed(),
            Ink::Row => wash(none).bold(),
            Ink::Selection => wash(Modifier::REVERSED),
            Ink::Found => tint(palette.warning, Modifier::UNDERLINED).reversed(),
            Ink::Good => tint(palette.good, none),
            Ink::Warning => tint(palette.warning, none),
            Ink::Error => tint(palette.error, Modifier::BOLD),
            Ink::Flaw => tint(palette.error, Modifier::BOLD).underlined(),
            Ink::Doubt => tint(palette.warning, none).underlined(),
            Ink::StandIn => tint(palette.warning, Modifier::UNDERLINED).italic(),
            Ink::Difference => tint(palette.warning, Modifier::REVERSED).bold(),
            Ink::Added => tint(palette.good, none).reversed(),
            Ink::Removed => tint(palette.error, none).reversed(),
            Ink::Keyword => tint(palette.keyword, Modifier::BOLD),
            Ink::Variable => tint(palette.variable, Modifier::BOLD),
            Ink::Literal => tint(palette.literal, none),
            Ink::Function => tint(palette.function, none),
            Ink::Comment => tint(palette.muted, Modifier::DIM).italic(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_file_is_a_theme() {
        let themes = Theme::built_in();
        assert_eq!(themes.len(), BUILT_IN.files().count());
        assert_eq!(themes[0].name, DEFAULT);
    }

    #[test]
    fn a_misspelt_colour_name_is_an_error() {
        let error = Theme::parse("mine", "acent = \"red\"").expect_err("the key is unknown");
        assert!(error.contains("acent"), "{error}");
        let error = Theme::parse("mine", "accent = \"rde\"").expect_err("the colour is unknown");
        assert!(error.starts_with("\"rde\" is not a colour"), "{error}");
    }
}
