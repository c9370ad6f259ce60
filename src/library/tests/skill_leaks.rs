//! Random trees of skills with marked files: a caller gets exactly those that are open to it, and
//! nothing that it is sent depends on any other.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Site, admin, member, public};
use crate::access::{Caller, Persona};
use crate::registry::{Snapshot, parse_skill_uri};

const FOLDERS: [&str; 5] = ["a", "a/b", "a/b/c", "a/refs/d", "e"];
const OPEN_FILES: [&str; 3] = ["notes.md", "refs/_x y.py", "ruled/plan.txt"];
const NEVER_SERVED: [&str; 5] = [
    ".env",
    ".git/config",
    "evals/case.md",
    "SKILL.md.orig",
    "notes.md~",
];
const RULES: &str = "rules: [{path: '**/ruled/**', access: authenticated}]";

/// An independent model of the manual's table. `None` is a skill with an error.
struct Model {
    levels: [Option<Persona>; 5],
    /// For each skill, the folder and the file that its `link` leads to.
    links: [(usize, &'static str); 5],
}

impl Model {
    fn random(rng: &mut Rng) -> Self {
        let files = [&OPEN_FILES[..], &NEVER_SERVED, &["SKILL.md"]].concat();
        Self {
            levels: [(); 5]
                .map(|()| [0, 0, 0, 1, 2, 3][rng.usize(..6)])
                .map(|at| Persona::ALL.get(at).copied()),
            links: [(); 5].map(|()| (rng.usize(..5), files[rng.usize(..files.len())])),
        }
    }

    /// Each text that is closed to `caller` gets `padding`, which changes its size and its digest.
    fn write(&self, caller: &Caller, padding: &str) -> Site {
        let site = Site::new(&[("cuedeck.yaml", RULES)]);
        for (n, folder) in FOLDERS.into_iter().enumerate() {
            let is_open = |file| self.files(n, caller).contains(file);
            let pad = |is_open| if is_open { "" } else { padding };
            let access = self.levels[n].map_or("pubilc", Persona::as_str);
            let (own, admins) = (pad(is_open("SKILL.md")), pad(caller.is_admin()));
            let body = format!("Text{own}.{{% if persona == 'admin' %}}More{admins}.{{% endif %}}");
            let front_matter = format!(
                "description: A skill{own}.\nmetadata: {{access: {access}, syntax: jinja}}"
            );
            site.write(
                &format!("{folder}/SKILL.md"),
                format!("---\n{front_matter}\n---\n{body}\n"),
            );
            for file in OPEN_FILES.into_iter().chain(NEVER_SERVED) {
                site.write(
                    &format!("{folder}/{file}"),
                    format!("{n} {file}{}", pad(is_open(file))),
                );
            }
            #[cfg(unix)]
            {
                let target =
                    site.path(&format!("{}/{}", FOLDERS[self.links[n].0], self.links[n].1));
                std::os::unix::fs::symlink(target, site.path(&format!("{folder}/link")))
                    .expect("a link");
            }
        }
        site
    }

    /// The paths that `caller` gets in the skill at `FOLDERS[n]`.
    fn files(&self, n: usize, caller: &Caller) -> BTreeSet<String> {
        if self.levels[n].is_none_or(|level| caller.persona() < level) {
            return BTreeSet::new();
        }
        let passes_rule =
            |file: &&str| !file.starts_with("ruled") || caller.persona() > Persona::Public;
        let own = OPEN_FILES
            .into_iter()
            .chain(["SKILL.md"])
            .filter(passes_rule);
        let mut files: BTreeSet<String> = own.map(str::to_owned).collect();
        let inside =
            |path: &str| Some(path.strip_prefix(FOLDERS[n])?.strip_prefix('/')?.to_owned());
        let children: &[usize] = [&[1, 3][..], &[2], &[], &[], &[]][n];
        for &child in children {
            let inner = self.files(child, caller).into_iter();
            files.extend(inner.filter_map(|file| inside(&format!("{}/{file}", FOLDERS[child]))));
        }
        let (folder, file) = self.links[n];
        let target = inside(&format!("{}/{file}", FOLDERS[folder]));
        if cfg!(unix) && file != "SKILL.md" && target.is_some_and(|it| files.contains(&it)) {
            files.insert("link".to_owned());
        }
        files
    }
}

/// Every answer that the caller can get about a skill, for every path that it might try.
fn answers(snapshot: &Snapshot, caller: &Caller) -> Vec<Value> {
    let mut answers = Vec::new();
    for skill in snapshot.skills(caller) {
        let prompt = snapshot.get(
            caller,
            skill.name(),
            &Default::default(),
            crate::template::Effort::Full,
        );
        answers.push(json!([
            skill.manifest().ok(),
            skill.resources(),
            prompt.result.expect("a prompt").text()
        ]));
        for start in [
            "",
            "../a/",
            "../e/",
            "b/",
            "b/c/",
            "refs/d/",
            "refs/../",
            "%2e%2e%2fe%2f",
            "/",
            "b%2F",
        ] {
            let ends = OPEN_FILES.into_iter().chain(NEVER_SERVED);
            for end in ends.chain(["SKILL.md", "link", "", "evals", "ruled"]) {
                let uri = format!("skill://{}/{start}{end}", skill.name());
                let (_, path) = parse_skill_uri(&uri).expect("a URI");
                let contents = skill
                    .file(&path)
                    .map(|file| skill.contents(file, skill.read(file).expect("its bytes")));
                answers.push(json!([uri, contents, skill.directory(&path)]));
            }
        }
    }
    answers
}

#[test]
fn a_caller_learns_nothing_of_the_files_that_are_closed_to_it() {
    let mut files_seen = 0;
    for seed in 0..8 {
        let model = Model::random(&mut Rng::with_seed(seed));
        for caller in [public(), member(&[]), admin()] {
            let sites = ["", " CLOSED"].map(|padding| model.write(&caller, padding));
            let [plain, padded] = sites.each_ref().map(Site::snapshot);
            assert_eq!(
                answers(&plain, &caller),
                answers(&padded, &caller),
                "seed {seed}, {caller}"
            );
            for (n, folder) in FOLDERS.into_iter().enumerate() {
                let skill = plain.skill(&caller, &folder.replace('/', "-"));
                let files = skill.iter().flat_map(|skill| skill.files());
                let paths: BTreeSet<String> = files.map(|file| file.path.clone()).collect();
                assert_eq!(
                    paths,
                    model.files(n, &caller),
                    "seed {seed}, {caller}, {folder}"
                );
                files_seen += paths.len();
            }
        }
    }
    assert!(files_seen > 200, "{files_seen}");
}
