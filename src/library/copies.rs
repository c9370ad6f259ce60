//! Recognizes the copies that merge tools, sync tools and file managers leave beside a file.
//!
//! A copy holds an older version, which may be open to more callers than the original is now.

use std::sync::LazyLock;

use regex::Regex;

/// What each tool adds to a name, before an extension or at the end. `COPY` stands for
/// [`COPY_WORDS`]. `_copy`, `-copy` and `_2` are left out, because people name prompts that way.
const SUFFIXES: &[&str] = &[
    // git mergetool: `_BASE_123`, or `.yaml.BASE.123` before git 2.2.
    r"(\.[a-z]+\.|_)(BASE|LOCAL|REMOTE|BACKUP)[._][0-9]+",
    // patch, and other merge tools
    r"\.(orig|bak|backup|old|mine|theirs|ours|BASE|LOCAL|REMOTE|BACKUP)",
    // Finder and VS Code: ` copy 2`. Explorer: ` - Copy`. Some languages put no space before it.
    r" (- )?COPY( ?[0-9]+)?",
    r"(のコピー|的副本|拷贝|拷貝)( ?[0-9]+)?",
    // Linux file managers: ` (another copy)`, ` (3rd copy)`, ` (Copy 2)`.
    r" \(([^ ()]+ )?COPY( [0-9]+)?\)",
    // Browsers, Google Drive and Explorer: ` (1)`. iCloud and Finder: ` 2`.
    r" ?\([0-9]{1,3}\)| ([2-9]|[1-9][0-9])",
    // JupyterLab
    r"-Copy[0-9]+",
    // Dropbox, Nextcloud, Seafile, Unison and Google Drive
    r" ?[(\[][^()]*(?i:confli[ct]|konflikt)[^()]*(\([0-9]+\))?[)\]]|_conf\([0-9]+\)",
    // Syncthing, Resilio, rclone, ownCloud and Synology
    r"\.(?i:(sync-)?conflict)[-0-9A-Z]*|_conflict-[-0-9]+|_[^_]+_[A-Z][a-z]{2}-[-0-9]+_[A-Za-z]*Conflict",
    // OneDrive adds the computer's name.
    r"-((DESKTOP|LAPTOP|WIN)-[0-9A-Z]+|([^-]+-)?[^-.]*(MacBook|iMac|Mac[- ]mini)[^.]*)(-[0-9]+)?",
];

const COPY_WORDS: &str = "([Cc]opy|[Kk]opie|[Cc]opie|[Cc]opia|[Cc]ópia|[Kk]opia|[Kk]opi|[Kk]opya|[Кк]опия|副本|コピー|복사본)";

/// Each of the [`SUFFIXES`] without a space or bracket either contains one of these or is in lower
/// case.
const MARKS: [&str; 11] = [
    "BASE", "LOCAL", "REMOTE", "BACKUP", "Copy", "onflict", "ONFLICT", "DESKTOP", "LAPTOP", "WIN-",
    "Mac",
];

static COPY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let suffix = SUFFIXES.join("|").replace("COPY", COPY_WORDS);
    let with_prefix = r"Copy (\([0-9]+\) )?of (?<rest>.+)";
    let with_suffix = format!(r"(?<stem>.+?)({suffix})(?<extensions>(\.[0-9A-Za-z]+)*)");
    Regex::new(&format!("^({with_prefix}|{with_suffix})$")).expect("a valid pattern")
});

/// Whether `name` is a copy, or a copy of a copy, of a name in its folder for which `exists` holds.
pub fn is_copy(name: &str, exists: &impl Fn(&str) -> bool) -> bool {
    if is_plain(name) {
        return false;
    }
    COPY_NAME.captures(name).is_some_and(|parts| {
        let mut original = String::new();
        parts.expand("${rest}${stem}${extensions}", &mut original);
        exists(&original) || is_copy(&original, exists)
    })
}

/// A quick test that most names pass, so that most libraries never compile the pattern.
fn is_plain(name: &str) -> bool {
    let is_ordinary = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let is_simple = name.chars().all(is_ordinary) && name.matches('.').count() <= 1;
    let has_mark = || MARKS.iter().any(|mark| name.contains(mark));
    is_simple && !name.contains("conflict") && !(name.contains(char::is_uppercase) && has_mark())
}
