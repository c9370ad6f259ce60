//! No file of the source imports itself by way of others.
//!
//! An import is a private `use`, or a path that starts with `crate::` or `super::`. It counts against
//! the file that defines the name, so re-exports neither make nor hide a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

/// A path such as `crate::format::Format`, in segments.
type Segments = Vec<String>;

struct Import {
    path: Segments,
    is_reexport: bool,
}

/// The imports of each file, by its module's path.
struct Modules(BTreeMap<Segments, Vec<Import>>);

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bas \w+|\w+|[{},]"));
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\s*//.*|^\s*(pub\S* )?use ([^;]*);|\b((?:crate|super)(?:::\w+)+)")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a pattern")
}

/// `a::{b, c::d}` is `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<Segments> {
    let (mut paths, mut path, mut prefixes) = (Vec::new(), Segments::new(), vec![0]);
    for token in TOKEN.find_iter(tree).map(|it| it.as_str()).chain([","]) {
        match token {
            "{" => prefixes.push(path.len()),
            "," | "}" => {
                if path.len() > prefixes[prefixes.len() - 1] {
                    paths.push(path.clone());
                }
                if token == "}" {
                    prefixes.pop();
                }
                path.truncate(prefixes[prefixes.len() - 1]);
            }
            _ if token.starts_with("as ") => {}
            _ => path.push(token.to_owned()),
        }
    }
    paths
}

impl Modules {
    /// Takes each file's path under src/, without its extension, and its text.
    fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let read = |(path, text): (&str, &str)| {
            let module = path.split(['/', '\\']).filter(|part| *part != "mod");
            let code = text.split("#[cfg(test)]\nmod tests {").next();
            let mut imports = Vec::new();
            for found in IMPORT.captures_iter(code.unwrap_or_default()) {
                let tree = found.get(2).or(found.get(3)).map_or("", |it| it.as_str());
                let is_reexport = found.get(1).is_some();
                let paths = expand(tree).into_iter();
                imports.extend(paths.map(|path| Import { path, is_reexport }));
            }
            (module.map(str::to_owned).collect(), imports)
        };
        Self(files.into_iter().map(read).collect())
    }

    /// The module that defines what `path` names in `from`, unless that is another crate.
    fn resolve(&self, from: &Segments, path: &[String]) -> Option<Segments> {
        let mut module = from.clone();
        for (index, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if index == 0 => return None,
                _ => {
                    let mut imports = self.0.get(&module)?.iter();
                    return match imports.find(|it| it.path.last() == Some(segment)) {
                        Some(import) => self.resolve(&module, &import.path),
                        None => Some(module),
                    };
                }
            }
        }
        Some(module)
    }

    /// Each group of files that all reach one another.
    fn circles(&self) -> BTreeSet<Vec<String>> {
        let mut edges = BTreeMap::new();
        for (module, imports) in &self.0 {
            let own = imports.iter().filter(|import| !import.is_reexport);
            let targets = own.filter_map(|import| self.resolve(module, &import.path));
            let others: BTreeSet<_> = targets.filter(|target| target != module).collect();
            edges.insert(module, others);
        }
        let reachable = |start| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(module) = pending.pop() {
                let next = edges.get(module).into_iter().flatten();
                pending.extend(next.filter(|target| seen.insert(*target)));
            }
            (start, seen)
        };
        let reach: BTreeMap<_, _> = self.0.keys().map(reachable).collect();
        let circles = reach.iter().map(|(module, reached)| {
            let leads_back =
                |other: &&&Segments| reach.get(*other).is_some_and(|it| it.contains(module));
            let members = reached.iter().filter(leads_back);
            members.map(|member| member.join("/")).collect::<Vec<_>>()
        });
        circles.filter(|circle| !circle.is_empty()).collect()
    }
}

#[test]
fn files_do_not_import_each_other_in_a_circle() {
    let sources = super::sources();
    let files = sources.iter().map(|(_, path, text)| (&**path, &**text));
    let circles = Modules::new(files).circles();
    assert!(
        circles.is_empty(),
        "move what these files share into a file of its own: {circles:#?}"
    );
}

#[test]
fn a_circle_is_found_through_reexports_and_inline_paths() {
    let circles = |last| {
        Modules::new([
            ("a/mod", "pub use self::one::One;\npub use self::two::Two;"),
            ("a/one", "use super::{Two as Second, two::{self}};"),
            ("a/two", "use std::io;\nfn f() { crate::b::g() }"),
            ("b", last),
        ])
        .circles()
    };
    assert_eq!(circles("// use crate::a::One;"), BTreeSet::new());
    let found = Vec::from_iter(circles("use crate::a::{\n    One,\n};"));
    assert_eq!(found, [["a/one", "a/two", "b"]]);
}
