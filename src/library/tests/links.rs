//! Links are followed while they stay inside the library.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{Options, Site, admin, public};
use crate::library::SaveError;
use crate::registry::Draft;

fn link(site: &Site, path: &str, target: &str) {
    symlink(target, site.path(path)).expect("a link");
}

fn with_outside_links(options: Options) -> Site {
    let site = Site::with(
        &[
            ("../outside/far.yaml", "body: far"),
            ("_store/near.yaml", "body: near"),
        ],
        options,
    );
    link(&site, "near.yaml", "_store/near.yaml");
    link(&site, "away.yaml", "../outside/far.yaml");
    link(&site, "folder", "../outside");
    link(&site, "loop", ".");
    site
}

#[test]
fn a_link_that_leaves_is_reported_and_skipped_unless_asked_for() {
    let site = with_outside_links(Options::default());
    assert_eq!(site.names(&admin()), ["near"]);
    assert_eq!(
        site.problems()
            .iter()
            .filter(|problem| problem.contains("outside-link"))
            .count(),
        2
    );
    let site = with_outside_links(Options {
        follow_links: true,
        ..Options::default()
    });
    assert_eq!(site.names(&admin()), ["away", "far", "near"]);
}

#[test]
fn a_save_goes_through_a_link_but_never_out_of_the_library() {
    let site = with_outside_links(Options::default());
    site.library
        .save(&site.draft("near.yaml", "near", "edited"), false)
        .expect("a save");
    assert_eq!(site.read("_store/near.yaml"), b"body: edited");
    for path in [
        "away.yaml",
        "folder/new.yaml",
        "../up.yaml",
        "_assets/a.yaml",
    ] {
        let saved = site.library.save(
            &Draft {
                path: path.into(),
                base: None,
                text: "body: x".into(),
            },
            true,
        );
        assert!(matches!(saved, Err(SaveError::Misplaced(_))), "{path}");
    }
}

#[test]
fn partials_and_assets_must_resolve_in_their_own_folders() {
    let files = [
        ("cuedeck.yaml", "x-note: MARK"),
        ("_partials/a", ""),
        ("_assets/a", ""),
        ("p.yaml", "body: \"{% include 'b' %}\""),
    ];
    let site = Site::with(
        &files,
        Options {
            follow_links: true,
            ..Options::default()
        },
    );
    link(&site, "_partials/b", "../cuedeck.yaml");
    link(&site, "_assets/b.png", "../cuedeck.yaml");
    site.write(
        "q.yaml",
        "messages: [{role: user, content: {type: image, file: b.png}}]",
    );
    assert!(
        site.refusal(&admin(), "p", json!({}))
            .message
            .contains("no partial")
    );
    assert_eq!(site.names(&admin()), ["p"]);
}

#[test]
fn a_collection_that_is_skipped_still_wins_its_id() {
    for (path, target) in [
        ("_content/c", "../../outside/c"),
        ("_content", "../outside"),
        ("_content/c", "nowhere"),
    ] {
        let files = [
            ("../outside/c/one.yaml", "a: b"),
            ("_views/c.yaml", "access: public\ncollection: c"),
            ("p.yaml", "target: c\nbody: x"),
        ];
        let site = Site::new(&files);
        assert_eq!(site.names(&public()), ["p"]);
        std::fs::create_dir_all(site.path(path).parent().expect("a parent")).expect("a folder");
        link(&site, path, target);
        assert_eq!(site.names(&public()), [""; 0], "{path} -> {target}");
    }
}

#[test]
fn a_pipe_is_never_opened() {
    let site = Site::new(&[("a.yaml", "body: x")]);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(site.path("pipe.yaml"))
            .status()
            .expect("mkfifo")
            .success()
    );
    assert_eq!(site.names(&admin()), ["a"]);
}
