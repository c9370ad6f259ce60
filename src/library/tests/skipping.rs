//! Copies, build output and environments are not part of a library.

use super::{Site, admin, public};

const OPEN: &str = "access: public\nbody: x";

#[test]
fn a_copy_beside_its_original_is_skipped() {
    let copies = [
        "plan_BASE_4121.yaml",
        "plan_LOCAL_4121.yaml",
        "plan_REMOTE_4121.yaml",
        "plan_BACKUP_4121.yaml",
        "plan.yaml.BASE.4121.yaml",
        "plan.orig.yaml",
        "plan copy.yaml",
        "plan copy 12.yaml",
        "plan - Copy.yaml",
        "plan - Copy (2).yaml",
        "plan - Copy - Copy.yaml",
        "plan - Kopie.yaml",
        "plan - копия.yaml",
        "planのコピー.yaml",
        "Copy of plan.yaml",
        "plan (copy).yaml",
        "plan (another copy).yaml",
        "plan (Copy 2).yaml",
        "plan (1).yaml",
        "plan(3).yaml",
        "plan 2.yaml",
        "plan-Copy1.yaml",
        "plan (Sam's conflicted copy 2026-05-04).yaml",
        "plan (Sam's conflicted copy 2026-05-04 (1)).yaml",
        "plan (conflicted copy 2026-05-04 101500).yaml",
        "plan (SFConflict sam@example.org 2026-05-04-10-15-00).yaml",
        "plan [Conflict].yaml",
        "plan.sync-conflict-20260504-101500-K7QW2ZD.yaml",
        "plan_conflict-20260504-101500.yaml",
        "plan_studio_May-04-101500-2026_Conflict.yaml",
        "plan-DESKTOP-4F7K2LM.yaml",
        "plan-Sam’s MacBook Pro.yaml",
    ];
    let site = Site::new(&[("plan.yaml", "access: admin\nbody: x")]);
    copies.iter().for_each(|copy| site.write(copy, OPEN));
    let snapshot = site.snapshot();
    let loaded: Vec<_> = snapshot.entries().iter().map(|it| &it.path).collect();
    assert_eq!(loaded, ["plan.yaml"]);
    assert_eq!(snapshot.skipped().len(), copies.len());
}

#[test]
fn copies_of_folders_objects_and_names_with_two_extensions_are_skipped() {
    let site = Site::new(&[
        ("team/a.yaml", "body: x"),
        ("team copy/b.yaml", OPEN),
        ("review.prompt.md", "Review"),
        ("review.prompt copy.md", "Review"),
        ("review copy.prompt.md", "Review"),
        ("_content/posts/_collection.yaml", "access: public"),
        ("_content/posts/one.yaml", "draft: true"),
        ("_content/posts/one (1).yaml", "title: SECRET"),
    ]);
    assert_eq!(site.names(&admin()), ["a", "review"]);
    let count = "{{ cms.collection('posts') | length }}";
    assert_eq!(site.eval(&public(), count), "0");
}

#[test]
fn names_that_people_choose_are_not_copies() {
    let names = [
        "ad",
        "ad_copy",
        "ad_2",
        "ad-v2",
        "ad_conflict",
        "ad 2026",
        "web copy",
    ];
    let site = Site::new(&[("_partials/tone", "a"), ("_partials/tone 2", "b")]);
    (names.iter()).for_each(|name| site.write(&format!("{name}.yaml"), OPEN));
    assert_eq!(site.names(&public()).len(), names.len());
    assert_eq!(site.eval(&public(), "{% include 'tone 2' %}"), "b");
}

#[test]
fn build_output_and_environments_are_not_entered() {
    let site = Site::new(&[
        ("target/CACHEDIR.TAG", ""),
        ("target/debug/a.yaml", OPEN),
        ("tools/env/pyvenv.cfg", ""),
        ("tools/env/b.yaml", OPEN),
        ("tools/node_modules/c.yaml", OPEN),
        ("tools/kept.yaml", OPEN),
        ("build/target.yaml", OPEN),
    ]);
    assert_eq!(site.names(&admin()), ["kept", "target"]);
    assert_eq!(site.library.reloader().latest.folders.len(), 3);
}
