//! Finds the links and paths in a skill's Markdown that lead to no file of that skill.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};

const SKILL_DIR: &str = "${CLAUDE_SKILL_DIR}/";
/// The folders that the specification names. A path into any other folder may refer to the user's
/// project.
const USUAL_FOLDERS: [&str; 3] = ["references", "scripts", "assets"];

/// A word that is a relative path to a file with an extension.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"(?:^|[\s`"'(\[=])"#;
    let path = r"(?:\$\{CLAUDE_SKILL_DIR\}|[\w.-]+)(?:/[\w.-]+)*/[\w.-]+\.[A-Za-z]\w*";
    Regex::new(&format!(r#"{start}({path})\.?(?:$|[\s`"')\],;:#!?])"#)).expect("a valid pattern")
});

/// The paths of a skill's files, and of the folders that they are in.
pub struct SkillPaths<'a>(HashSet<&'a str>);

impl<'a> SkillPaths<'a> {
    pub fn new(files: impl Iterator<Item = &'a str>) -> Self {
        let with_folders = |path: &'a str| {
            let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
            folders.chain([path, ""])
        };
        Self(files.flat_map(with_folders).collect())
    }

    /// The broken links in a Markdown file that is in the skill's `folder`, each with its range.
    pub fn broken_links(&self, folder: &str, text: &str) -> Vec<(Range<usize>, Diagnostic)> {
        // The specification resolves a link from the skill's folder, and Markdown from the file's.
        let is_broken = |target: &str| {
            let mut resolved = [folder, ""]
                .into_iter()
                .filter_map(|it| resolve(it, target));
            !resolved.any(|path| self.0.contains(path.as_str()))
        };
        let mut found = links(text);
        // Other files quote whole projects, so only a skill's own text is searched for bare paths.
        if folder.is_empty() {
            let is_ours = |(_, path): &(_, String)| {
                let first = path
                    .trim_start_matches("./")
                    .split('/')
                    .next()
                    .unwrap_or_default();
                path.starts_with(SKILL_DIR)
                    || USUAL_FOLDERS.contains(&first)
                    || self.0.contains(first)
            };
            found.extend(bare_paths(text).filter(is_ours));
        }
        let mut seen = HashSet::new();
        found.retain(|(_, target)| {
            is_broken(target) && seen.insert(resolve(folder, target).unwrap_or(target.clone()))
        });
        found.truncate(MAX_FINDINGS + 1);
        let finding = |(range, target): (_, String)| {
            let mut paths = Vec::from_iter(self.0.iter().copied());
            paths.sort_unstable();
            let finding = Diagnostic::new(Code::BrokenLink, format!("the skill has no file `{target}`"))
                .hint("add it to the skill's folder; dot files, evals/ and anything outside are not served")
                .suggest(&resolve(folder, &target).unwrap_or_default(), paths);
            (range, finding)
        };
        found.into_iter().map(finding).collect()
    }
}

/// The targets of Markdown links and images that look like relative paths.
fn links(text: &str) -> Vec<(Range<usize>, String)> {
    let link = |(event, range)| {
        let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
            return None;
        };
        let path = dest_url.split(['#', '?']).next()?;
        let relative = path.strip_prefix(SKILL_DIR).unwrap_or(path);
        let is_path = relative.contains(['.', '/'])
            && !relative.contains([':', '@', '{', '$', '*', '<', '['])
            && !relative.starts_with(['/', '~'])
            && !relative.starts_with("www.");
        is_path.then(|| {
            (
                range,
                percent_decode_str(path).decode_utf8_lossy().into_owned(),
            )
        })
    };
    let events = Parser::new(text).into_offset_iter();
    events.filter_map(link).collect()
}

fn bare_paths(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let mut next = 0;
    // Each search resumes at the end of the path, since one space can end a path and start another.
    std::iter::from_fn(move || {
        let path = PATH.captures_at(text, next)?.get(1)?;
        next = path.end();
        Some((path.range(), path.as_str().to_owned()))
    })
}

/// The path from the skill's folder. `None` if it leaves that folder.
fn resolve(folder: &str, target: &str) -> Option<String> {
    let (folder, target) = (target.strip_prefix(SKILL_DIR)).map_or((folder, target), |it| ("", it));
    let mut parts = Vec::new();
    for part in folder.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
