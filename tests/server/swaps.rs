//! A whole library changes under load, and what is closed in each version is never served.
//!
//! The versions are chosen so that a mix of them would leak: one has the rule that opens a folder,
//! and the other has the secret in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::json;

use crate::client::{Client, ERAS, Http, NEW};
use crate::site::{PUBLIC, Site, until_true};

const FILLERS: usize = 150;

/// In the order that git writes them, which is by path.
fn version(is_open: bool) -> Vec<(String, String)> {
    let (level, word) = if is_open {
        ("public", "plain")
    } else {
        ("admin", "SECRET")
    };
    let mut files = vec![
        (
            "_content/notes/_collection.yaml".into(),
            format!("access: {level}\n"),
        ),
        ("_content/notes/one.yaml".into(), format!("title: {word}\n")),
        (
            "a/early.yaml".into(),
            format!("description: {word}\nbody: {word}\n"),
        ),
        (
            "cuedeck.yaml".into(),
            format!("rules: [{{path: '*/*', access: {level}}}]\n"),
        ),
        (
            "notes.yaml".into(),
            format!(
                "access: public\nbody: '{level} {{{{ cms.object(\"notes\", \"one\").title }}}}'\n"
            ),
        ),
    ];
    files.extend(
        (0..FILLERS).map(|number| (format!("p{number:03}.yaml"), format!("body: {word}\n"))),
    );
    files.push((
        "z/late.yaml".into(),
        format!("description: {word}\nbody: {word}\n"),
    ));
    files
}

/// As git does it: each file is removed, and then written anew.
fn check_out(folder: &Path, is_open: bool) {
    for (path, text) in version(is_open) {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        fs::write(path, text).unwrap();
    }
}

/// Has public callers ask for everything while `switch` goes back and forth.
fn assert_nothing_leaks(site: &Site, switch: impl Fn(bool)) {
    let (_server, url) = site.serve_http(&["--log-level", "off"]);
    let done = AtomicBool::new(false);
    let pry = |client: &mut dyn Client| {
        while !done.load(Ordering::Relaxed) {
            let gets = ["early", "late", "notes"].map(|name| client.get(name, json!({})));
            for reply in gets
                .into_iter()
                .chain([client.call("prompts/list", json!({}))])
            {
                assert!(!reply.to_string().contains("SECRET"), "{reply}");
            }
        }
    };
    thread::scope(|scope| {
        scope
            .spawn(|| pry(&mut site.serve_stdio(NEW, &[PUBLIC, &["--log-level", "off"]].concat())));
        let mut client = Http::new(&url, ERAS[0]);
        scope.spawn(|| pry(&mut Http::new(&url, NEW)));
        let switching = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            for is_open in [false, true].repeat(5) {
                // Back and forth at once too, so that a switch lands in the middle of a reload.
                [is_open, !is_open, is_open].into_iter().for_each(&switch);
                let expected = if is_open {
                    &["early", "late", "notes"][..]
                } else {
                    &["notes"]
                };
                until_true(|| client.names() == expected);
            }
        }));
        done.store(true, Ordering::Relaxed);
        switching.unwrap();
    });
}

#[test]
fn switching_branches() {
    let site = Site::new(&[]);
    let lock = site.path(".git/index.lock");
    fs::create_dir(site.path(".git")).unwrap();
    check_out(&site.library(), true);
    assert_nothing_leaks(&site, |is_open| {
        fs::write(&lock, "").unwrap();
        check_out(&site.library(), is_open);
        fs::rename(&lock, site.path(".git/index")).unwrap();
    });
}

#[test]
fn swapping_the_link_that_is_the_library() {
    let site = Site::new(&[]);
    fs::remove_dir(site.library()).unwrap();
    let swap = |is_open: bool| {
        symlink(is_open.to_string(), site.path("next")).unwrap();
        fs::rename(site.path("next"), site.library()).unwrap();
    };
    for is_open in [false, true] {
        check_out(&site.path(&is_open.to_string()), is_open);
    }
    swap(true);
    assert_nothing_leaks(&site, swap);
}
