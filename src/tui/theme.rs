//! Themes: a small palette from a TOML file, expanded into a style for each role that text can have.

use include_dir::{Dir, include_dir};
use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

/// The theme that is used if the user has not chosen one.
pub const DEFAULT: &str = "terminal";
/// The theme under `NO_COLOR`.
pub const COLOURLESS: &str = "mono";

/// What a piece of text is for. Text is marked with roles, not colours, so it follows a change of theme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StyleRole {
    Text,
    Strong,
    Muted,
    Border,
    Accent,
    Heading,
    /// The heading of what the assistant says.
    Reply,
    /// The selected option among a few choices.
    Chosen,
    /// The row under a list's cursor.
    Row,
    Selection,
    Found,
    Good,
    Warning,
    Error,
    /// Laid over the text that an error is about.
    ErrorUnderline,
    /// Laid over the text that a warning is about.
    WarningUnderline,
    Placeholder,
    Difference,
    /// The words of a diff's line that are new.
    Added,
    Removed,
    Keyword,
    Variable,
    Literal,
    Function,
    Comment,
    /// Where a piece of the preview came from. The prompt's own text has no role.
    FromPartial,
    FromArgument,
    FromContent,
    /// Highlights the part of the preview that a cursor points at.
    Lit,
    Emphasis,
    Code,
    Link,
    ListMarker,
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
    /// Set where the `selection` colour is too strong for coloured text to be read on it.
    selection_text: Option<Color>,
    accent: Option<Color>,
    good: Option<Color>,
    warning: Option<Color>,
    error: Option<Color>,
    keyword: Option<Color>,
    variable: Option<Color>,
    literal: Option<Color>,
    function: Option<Color>,
    partial: Option<Color>,
    argument: Option<Color>,
    content: Option<Color>,
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    pub name: String,
    /// The file's opening comment.
    pub description: String,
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
                Err(parse_error) if error.message().contains(&parse_error.to_string()) => {
                    format!(
                        "{text} is not a colour; write a name, an index from 0 to 255 or #rrggbb"
                    )
                }
                _ => error.message().to_owned(),
            }
        })?;
        Ok(Self {
            name: name.to_owned(),
            description: comment.unwrap_or_default().trim().to_owned(),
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

    pub fn style(&self, role: StyleRole) -> Style {
        let palette = &self.palette;
        let plain = Style::new();
        let foreground = |colour: Option<Color>, fallback: Modifier| match colour {
            Some(colour) => plain.fg(colour),
            None => plain.add_modifier(fallback),
        };
        let selected = match (palette.selection, palette.selection_text) {
            (Some(colour), Some(text)) => plain.bg(colour).fg(text).not_dim(),
            (Some(colour), None) => plain.bg(colour),
            // Use a single foreground colour, or each coloured span would become a separate block.
            (None, _) => plain
                .fg(palette.text.unwrap_or_default())
                .reversed()
                .not_dim(),
        };
        let none = Modifier::empty();
        match role {
            StyleRole::Text => plain,
            StyleRole::Strong => plain.bold(),
            StyleRole::Muted => foreground(palette.muted, Modifier::DIM),
            StyleRole::Border => foreground(palette.border, Modifier::DIM),
            StyleRole::Accent => foreground(palette.accent, Modifier::BOLD),
            StyleRole::Heading => foreground(palette.accent, none).bold(),
            StyleRole::Reply => foreground(palette.keyword, none).bold(),
            StyleRole::Chosen => foreground(palette.accent, none).bold().reversed(),
            StyleRole::Row => selected.bold(),
            StyleRole::Selection => selected,
            StyleRole::Found => foreground(palette.warning, Modifier::UNDERLINED).reversed(),
            StyleRole::Good => foreground(palette.good, none),
            StyleRole::Warning => foreground(palette.warning, none),
            StyleRole::Error => foreground(palette.error, Modifier::BOLD),
            StyleRole::ErrorUnderline => foreground(palette.error, Modifier::BOLD).underlined(),
            StyleRole::WarningUnderline => foreground(palette.warning, none).underlined(),
            StyleRole::Placeholder => foreground(palette.warning, Modifier::UNDERLINED).italic(),
            StyleRole::Difference => foreground(palette.warning, Modifier::REVERSED).bold(),
            StyleRole::Added => foreground(palette.good, none).reversed(),
            StyleRole::Removed => foreground(palette.error, none).reversed(),
            StyleRole::Keyword => foreground(palette.keyword, Modifier::BOLD),
            StyleRole::Variable => foreground(palette.variable, Modifier::BOLD),
            StyleRole::Literal => foreground(palette.literal, none),
            StyleRole::Function => foreground(palette.function, none),
            StyleRole::Comment => foreground(palette.muted, Modifier::DIM).italic(),
            StyleRole::FromPartial => {
                foreground(palette.partial.or(palette.keyword), Modifier::ITALIC)
            }
            StyleRole::FromArgument => {
                foreground(palette.argument.or(palette.variable), Modifier::BOLD)
            }
            StyleRole::FromContent => {
                foreground(palette.content.or(palette.literal), Modifier::UNDERLINED)
            }
            StyleRole::Lit => match (palette.selection, palette.selection_text) {
                (Some(colour), None) => plain.bg(colour).bold(),
                _ => plain.reversed(),
            },
            StyleRole::Emphasis => plain.italic(),
            StyleRole::Code => foreground(palette.function, Modifier::ITALIC),
            StyleRole::Link => plain.underlined(),
            StyleRole::ListMarker => plain.bold(),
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
    fn every_theme_has_a_selection_bar_and_tells_the_sources_apart() {
        use StyleRole::*;
        let sparse = Theme::parse("mine", "keyword = \"red\"").expect("a theme");
        for theme in Theme::built_in().into_iter().chain([sparse]) {
            let row = theme.style(Row);
            let has_bar = row.bg.is_some() || row.add_modifier.contains(Modifier::REVERSED);
            assert!(has_bar, "{}", theme.name);
            let styles = [Text, FromPartial, FromArgument, FromContent].map(|it| theme.style(it));
            let distinct: std::collections::HashSet<Style> = styles.into();
            assert_eq!(distinct.len(), styles.len(), "{}", theme.name);
        }
    }

    #[test]
    fn a_misspelt_colour_name_is_an_error() {
        let error = Theme::parse("mine", "acent = \"red\"").expect_err("the key is unknown");
        assert!(error.contains("acent"), "{error}");
        let error = Theme::parse("mine", "accent = \"rde\"").expect_err("the colour is unknown");
        assert!(error.starts_with("\"rde\" is not a colour"), "{error}");
    }
}
