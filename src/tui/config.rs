//! The user's configuration, read once at the start: themes, keys and remembered choices.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::keymap::Keymap;
use super::theme::{self, Theme};
use crate::state::preferences::Preferences;

#[derive(Clone, Debug)]
pub struct Config {
    pub themes: Vec<Theme>,
    pub theme: Theme,
    pub keymap: Keymap,
    pub preferences: Preferences,
    /// What was wrong with the user's files. None of it stops the workbench.
    pub errors: Vec<String>,
}

/// `~/.config/cuedeck`, or what the system has in its place.
pub fn user_folder() -> Option<PathBuf> {
    Some(
        etcetera::choose_base_strategy()
            .ok()?
            .config_dir()
            .join("cuedeck"),
    )
}

impl Config {
    /// `requested` is a theme's name or file, and it is an error if there is no such theme.
    pub fn load(
        folder: Option<&Path>,
        preferences: Preferences,
        requested: Option<&str>,
        no_color: bool,
    ) -> Result<Self, String> {
        let mut errors = Vec::new();
        let mut themes = Theme::built_in();
        let own = folder.and_then(|folder| fs::read_dir(folder.join("themes")).ok());
        let mut own: Vec<PathBuf> = own
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_toml(path))
            .collect();
        own.sort();
        for path in own {
            match read_theme(&path) {
                Ok(theme) => add(&mut themes, theme),
                Err(error) => errors.push(error),
            }
        }

        let named = |name: &str| themes.iter().find(|theme| theme.name == name).cloned();
        let theme = match requested {
            Some(file) if is_toml(Path::new(file)) => read_theme(Path::new(file))?,
            Some(name) => named(name).ok_or_else(|| {
                let names: Vec<&str> = themes.iter().map(|theme| theme.name.as_str()).collect();
                let why: String = errors.iter().map(|error| format!("\n{error}")).collect();
                format!(
                    "there is no theme `{name}`; choose one of {}, or give a .toml file{why}",
                    names.join(", ")
                )
            })?,
            None if no_color => named(theme::COLOURLESS).unwrap_or_default(),
            None => preferences
                .theme
                .as_deref()
                .and_then(named)
                .or_else(|| named(theme::DEFAULT))
                .unwrap_or_default(),
        };
        add(&mut themes, theme.clone());

        let keys = folder
            .map(|folder| folder.join("keys.toml"))
            .filter(|path| path.exists());
        let keymap = match keys
            .map(|path| read(&path, Keymap::with_overrides))
            .transpose()
        {
            Ok(keymap) => keymap.unwrap_or_default(),
            Err(error) => {
                errors.push(error);
                Keymap::default()
            }
        };
        Ok(Self {
            themes,
            theme,
            keymap,
            preferences,
            errors,
        })
    }
}

fn add(themes: &mut Vec<Theme>, theme: Theme) {
    match themes.iter_mut().find(|known| known.name == theme.name) {
        Some(known) => *known = theme,
        None => themes.push(theme),
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "toml")
}

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string());
    text.and_then(|text| parse(&text))
        .map_err(|error| format!("{}: {error}", path.display()))
}

fn read_theme(path: &Path) -> Result<Theme, String> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    read(path, |text| Theme::parse(&name, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(
        folder: &Path,
        remembered: Option<&str>,
        requested: Option<&str>,
        no_color: bool,
    ) -> Result<String, String> {
        let preferences = Preferences {
            theme: remembered.map(String::from),
            ..Preferences::default()
        };
        Config::load(Some(folder), preferences, requested, no_color).map(|config| config.theme.name)
    }

    #[test]
    fn the_flag_beats_no_color_which_beats_the_remembered_theme() -> std::io::Result<()> {
        let home = tempfile::tempdir()?;
        let home = home.path();
        fs::create_dir(home.join("themes"))?;
        fs::write(home.join("themes/mine.toml"), "accent = \"#ff00ff\"")?;
        assert_eq!(chosen(home, None, None, false), Ok("terminal".into()));
        assert_eq!(chosen(home, Some("mine"), None, false), Ok("mine".into()));
        assert_eq!(chosen(home, Some("mine"), None, true), Ok("mono".into()));
        assert_eq!(
            chosen(home, Some("mine"), Some("paper"), true),
            Ok("paper".into())
        );
        assert!(
            chosen(home, None, Some("nope"), false)
                .is_err_and(|error| error.contains("paper, mine"))
        );
        Ok(())
    }

    #[test]
    fn a_broken_key_file_is_reported_and_the_defaults_apply() -> std::io::Result<()> {
        let home = tempfile::tempdir()?;
        fs::write(home.path().join("keys.toml"), "edit = 5")?;
        let config =
            Config::load(Some(home.path()), Preferences::default(), None, false).expect("it loads");
        assert!(config.errors[0].contains("keys.toml"));
        assert_eq!(config.keymap.hint(crate::tui::command::Command::Edit), "e");
        Ok(())
    }
}
