//! Changes on disk go live, however they are made.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Library, Options, Site, admin, names, public};
use crate::registry::Snapshot;

const OPEN: &str = "access: public\nbody: x";

/// Waits until a published snapshot meets `condition`.
#[track_caller]
fn wait_until(library: &Library, condition: impl Fn(&Snapshot) -> bool) {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().build().expect("a runtime");
    let met = runtime.block_on(async {
        let mut snapshots = library.subscribe();
        let waiting = snapshots.wait_for(|snapshot| condition(snapshot));
        let outcome = tokio::time::timeout(Duration::from_secs(60), waiting).await;
        outcome.is_ok()
    });
    assert!(met, "still {:?}", names(&library.snapshot(), &admin()));
}

#[track_caller]
fn wait_for(library: &Library, expected: &[&str]) {
    wait_until(library, |snapshot| names(snapshot, &admin()) == expected);
}

#[test]
fn every_save_by_rename_is_picked_up() {
    let site = Site::new(&[("p.yaml", "body: x")]);
    let _watcher = site.library.watch().expect("a watcher");
    for n in 0..8 {
        site.write(".p.yaml.new", format!("name: v{n}\nbody: x"));
        fs::rename(site.path(".p.yaml.new"), site.path("p.yaml")).expect("a rename");
        wait_for(&site.library, &[&format!("v{n}")]);
    }
}

#[test]
fn folders_can_come_and_go_and_so_can_the_library() {
    let site = Site::new(&[]);
    let _watcher = site.library.watch().expect("a watcher");
    for folder in ["deep", "deep/er", ""] {
        site.write("deep/er/a.yaml", "body: x");
        wait_for(&site.library, &["a"]);
        fs::remove_dir_all(site.path(folder)).expect("a folder");
        site.write("deep/er/b.yaml", "body: x");
        wait_for(&site.library, &["b"]);
        site.write("deep/er/b.yaml", "name: c\nbody: x");
        wait_for(&site.library, &["c"]);
        fs::remove_dir_all(site.path(folder)).expect("a folder");
        wait_for(&site.library, &[]);
    }
}

#[cfg(unix)]
#[test]
fn a_swapped_link_is_followed_and_then_watched() {
    let site = Site::new(&[("one/a.yaml", "body: x"), ("two/b.yaml", "body: x")]);
    let current = site.folder.path().join("current");
    let point_at = |release| {
        std::os::unix::fs::symlink(site.path(release), current.with_extension("new"))
            .expect("a link");
        fs::rename(current.with_extension("new"), &current).expect("a swap");
    };
    point_at("one");
    let library = Library::open(&[&current], Options::default()).expect("a library");
    let _watcher = library.watch().expect("a watcher");
    point_at("two");
    wait_for(&library, &["b"]);
    site.write("two/c.yaml", "body: x");
    wait_for(&library, &["b", "c"]);
}

#[test]
fn what_has_not_changed_is_not_built_again() {
    let site = Site::new(&[
        ("a.yaml", "body: x"),
        ("b.yaml", "body: x"),
        ("cuedeck.yaml", "site: {env: a}"),
    ]);
    let before = site.snapshot();
    assert!(Arc::ptr_eq(&before, &site.snapshot()));
    site.write("b.yaml", "body: y");
    let after = site.snapshot();
    assert!(
        Arc::ptr_eq(&before.entries()[0], &after.entries()[0])
            && Arc::ptr_eq(
                before.folders()[0].resources(),
                after.folders()[0].resources()
            )
    );
    assert_eq!(&*after.entries()[1].text, "body: y\n");
}

#[test]
fn opening_waits_for_a_checkout_but_not_for_a_lock_that_was_left_behind() {
    let site = Site::new(&[("old.yaml", "body: x")]);
    let lock = site.path(".git/index.lock");
    site.write(".git/index.lock", "");
    let options = Options::default();
    let open = || Library::open(site.library.roots(), options.clone()).expect("a library");
    let opened = std::thread::scope(|scope| {
        let opening = scope.spawn(open);
        let started = Instant::now();
        while options.progress.load(Ordering::Relaxed) == 0 {
            assert!(started.elapsed().as_secs() < 60, "nothing was read");
            std::thread::yield_now();
        }
        fs::rename(site.path("old.yaml"), site.path("new.yaml")).expect("a rename");
        fs::remove_file(&lock).expect("the lock");
        opening.join().expect("no panic")
    });
    assert_eq!(names(&opened.snapshot(), &admin()), ["new"]);

    let left = fs::File::create(&lock).expect("a lock");
    left.set_modified(std::time::UNIX_EPOCH).expect("a time");
    drop(left);
    assert_eq!(names(&open().snapshot(), &admin()), ["new"]);
}

#[test]
fn a_change_through_a_hard_link_outside_the_library_is_picked_up() {
    let site = Site::new(&[("a.yaml", OPEN)]);
    let outside = site.folder.path().join("outside.yaml");
    fs::hard_link(site.path("a.yaml"), &outside).expect("a link");
    let _watcher = site.library.watch().expect("a watcher");
    for name in ["b", "c"] {
        fs::write(&outside, format!("name: {name}\nbody: x")).expect("a file");
        wait_for(&site.library, &[name]);
    }
}

#[cfg(unix)]
#[test]
fn a_swapped_link_behind_a_link_in_the_library_is_followed() {
    use std::os::unix::fs::symlink;
    let site = Site::new(&[("_r/one/a.yaml", OPEN), ("_r/two/b.yaml", OPEN)]);
    symlink("_r/current", site.path("team")).expect("a link");
    let _watcher = site.library.watch().expect("a watcher");
    for (release, name) in [("one", "a"), ("two", "b"), ("one", "a")] {
        symlink(release, site.path("_r/next")).expect("a link");
        fs::rename(site.path("_r/next"), site.path("_r/current")).expect("a swap");
        wait_for(&site.library, &[name]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_not_served_while_it_is_open_for_writing() {
    use std::io::Write;
    let site = Site::new(&[("cuedeck.yaml", "rules: [{path: '**', access: public}]")]);
    let _watcher = site.library.watch().expect("a watcher");
    for (path, name) in [("a.yaml", "a"), ("new/b.yaml", "b")] {
        site.write(path, "");
        let mut file = fs::File::create(site.path(path)).expect("a file");
        file.write_all(b"body: SECRET\n").expect("a write");
        wait_until(&site.library, |snapshot| {
            assert_eq!(names(snapshot, &public()), [""; 0]);
            let mut problems = snapshot.diagnostics().into_iter();
            problems.any(|it| it.file.ends_with(path) && it.message.contains("still writing"))
        });
        file.write_all(b"access: admin\n").expect("a write");
        drop(file);
        wait_until(&site.library, |snapshot| {
            names(snapshot, &admin()).contains(&name.to_owned())
        });
    }
}

#[test]
fn during_a_checkout_restrictions_apply_and_nothing_else_does() {
    let site = Site::new(&[
        ("cuedeck.yaml", "rules: [{path: 'open/*', access: public}]"),
        ("open/ruled.yaml", "body: x"),
        ("closed.yaml", "access: admin\nbody: x"),
        ("removed.yaml", OPEN),
        ("_partials/tone", "old"),
        ("_content/posts/_collection.yaml", "access: public"),
        ("_content/posts/one.yaml", "title: a"),
        ("_content/posts/two.yaml", "title: b"),
        (
            "kept.yaml",
            "access: public\nbody: \"{% include 'tone' %} {{ cms.collection('posts') | length }}\"",
        ),
    ]);
    site.write(".git/index.lock", "");
    site.write("cuedeck.yaml", "rules: []");
    site.write("closed.yaml", OPEN);
    site.write("added.yaml", OPEN);
    site.write("_partials/tone", "new");
    site.write("_content/posts/two.yaml", "title: b\ndraft: true");
    fs::remove_file(site.path("removed.yaml")).expect("a file");
    assert_eq!(site.names(&public()), ["kept"]);
    assert_eq!(site.text(&public(), "kept", json!({})), "old 1");
    assert!(Arc::ptr_eq(&site.snapshot(), &site.snapshot()));

    let draft = site.draft("kept.yaml", "}}\"", "}} saved\"");
    site.library.save(&draft, false).expect("a save");
    assert_eq!(site.text(&public(), "kept", json!({})), "old 1 saved");

    fs::remove_file(site.path(".git/index.lock")).expect("the lock");
    assert_eq!(site.names(&public()), ["added", "closed", "kept"]);
    assert_eq!(site.text(&public(), "kept", json!({})), "new 1 saved");
}

#[test]
fn an_old_snapshot_does_not_send_an_asset_that_was_replaced() {
    let prompt = "messages: [{role: user, content: {type: image, file: a.png}}]";
    let site = Site::new(&[("_assets/a.png", "old"), ("p.yaml", prompt)]);
    let old = site.snapshot();
    site.write("_assets/a.png", "SECRET");
    let effort = crate::template::Effort::Full;
    assert!(
        old.get(&admin(), "p", &Default::default(), effort)
            .result
            .is_err()
    );
    assert!(site.get(&admin(), "p", json!({})).result.is_ok());
}
