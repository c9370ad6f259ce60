//! The source keeps to the order that docs/architecture.md sets out.

mod circles;

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// The first word of each row of the page's table of modules.
fn order() -> Vec<String> {
    let page = include_str!("../../docs/architecture.md");
    let table = page
        .split("## Modules")
        .nth(1)
        .and_then(|rest| rest.split("\n## ").next())
        .expect("a section");
    table
        .lines()
        .filter_map(|line| Some(line.strip_prefix("| `")?.split('`').next()?.to_owned()))
        .collect()
}

/// The top module, the path and the text of each file that is not a test.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|it| it == "rs"));
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(&root).ok()?.with_extension("");
        let module = path.iter().next()?.to_str()?.to_owned();
        let counts =
            !["lib", "main"].contains(&module.as_str()) && path.iter().all(|part| part != "tests");
        counts.then(|| {
            (
                module,
                path.display().to_string(),
                fs::read_to_string(entry.path()).expect("a source file"),
            )
        })
    };
    files.filter_map(read).collect()
}

#[test]
fn a_module_imports_only_those_above_it() {
    let order = order();
    let rank = |module: &str| {
        order
            .iter()
            .position(|it| it == module)
            .unwrap_or_else(|| panic!("the page does not list `{module}`"))
    };
    // Modules are in lower case. Doc comments also link to the types that the crate exports.
    let import = Regex::new(r"\bcrate::(?:([a-z_]+)|\{([^;]*)\};)").expect("a pattern");
    for (module, path, text) in sources() {
        for found in import.captures_iter(&text) {
            let several = found
                .get(2)
                .into_iter()
                .flat_map(|list| list.as_str().split(|c: char| !c.is_alphanumeric()));
            for imported in found
                .get(1)
                .map(|one| one.as_str())
                .into_iter()
                .chain(several.filter(|word| order.iter().any(|it| it == word)))
            {
                assert!(rank(imported) <= rank(&module), "{path} imports {imported}");
            }
        }
    }
}

#[test]
fn drawing_and_files_stay_in_their_modules() {
    let pure = [
        "diagnostic",
        "access",
        "prompt",
        "settings",
        "template",
        "content",
        "format",
        "registry",
        "check",
    ];
    for (module, path, text) in sources() {
        assert!(
            module == "tui" || !text.contains("ratatui::"),
            "{path} uses ratatui"
        );
        assert!(
            !pure.contains(&module.as_str()) || !text.contains("std::fs"),
            "{path} touches files"
        );
    }
}

#[test]
fn the_workbench_does_io_only_in_its_workers_its_runtime_and_its_configuration() {
    let io = Regex::new(
        r"\b(fs|io|env|net|process|thread)::|\b(Library|StateDir|Instant|SystemTime)\b\s*(::|[,;}])|::now\(|\.(exists|is_file|is_dir|canonicalize|recv)\(",
    )
    .expect("a pattern");
    let exempt = ["tui/work", "tui/runtime", "tui/config"];
    for (module, path, text) in sources() {
        if module == "tui" && !exempt.iter().any(|it| Path::new(&path).starts_with(it)) {
            let code = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap_or_default();
            assert_eq!(io.find(code).map(|it| it.as_str()), None, "in {path}");
        }
    }
}
