//! Changes on disk go live, however they are made.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Library, Options, Site, admin, names};

fn wait_for(library: &Library, expected: &[&str]) {
    let start = Instant::now();
    while names(&library.snapshot(), &admin()) != expected {
        assert!(
            start.elapsed() < Duration::from_secs(20),
            "never became {expected:?}"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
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
    let library = Library::open(&current, Options::default()).expect("a library");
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
            && Arc::ptr_eq(before.resources(), after.resources())
    );
    assert_eq!(&*after.entries()[1].text, "body: y\n");
}

#[test]
fn opening_waits_for_a_checkout_but_not_for_a_lock_that_was_left_behind() {
    let site = Site::new(&[("old.yaml", "body: x")]);
    let lock = site.path(".git/index.lock");
    site.write(".git/index.lock", "");
    let open = || Library::open(site.library.root(), Options::default()).expect("a library");
    let opened = std::thread::scope(|scope| {
        let opening = scope.spawn(open);
        std::thread::sleep(Duration::from_millis(200));
        fs::rename(site.path("old.yaml"), site.path("new.yaml")).expect("a rename");
        fs::remove_file(&lock).expect("the lock");
        opening.join().expect("no panic")
    });
    assert_eq!(names(&opened.snapshot(), &admin()), ["new"]);

    let left = fs::File::create(&lock).expect("a lock");
    left.set_modified(std::time::UNIX_EPOCH).expect("a time");
    assert_eq!(names(&open().snapshot(), &admin()), ["new"]);
}
