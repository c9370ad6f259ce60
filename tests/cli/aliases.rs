//! A renamed prompt keeps answering to its aliases.

use crate::folder::Folder;

#[test]
fn an_alias_answers_unlisted_and_under_the_same_access_in_each_format() {
    let folder = Folder::new(&[
        (
            "a.yaml",
            "aliases: [old_a]\naccess: authenticated\nbody: A\n",
        ),
        (
            "b.toml",
            "aliases = ['old_b']\naccess = 'authenticated'\nbody = 'B'\n",
        ),
        ("c.md", "---\naliases: old-c\naccess: authenticated\n---\nC"),
        (
            "d/SKILL.md",
            "---\nname: d\ndescription: D\nmetadata: {aliases: 'x, old-d', access: authenticated}\n---\nD",
        ),
    ]);
    assert_eq!(folder.names(""), ["a", "b", "c", "d"]);
    for (alias, text) in [
        ("old_a", "A"),
        ("old_b", "B"),
        ("old-c", "C"),
        ("old-d", "D"),
    ] {
        let rendered = folder.run(&format!("render {alias} --as authenticated"));
        assert_eq!(rendered.ok().trim(), text);
        assert_eq!(folder.run(&format!("render {alias} --as public")).code, 1);
    }
}

#[test]
fn a_clash_withholds_only_the_alias() {
    let folder = Folder::new(&[
        ("a.yaml", "aliases: [b, shared]\naccess: public\nbody: A\n"),
        ("b.yaml", "aliases: [shared, My Note]\nbody: B\n"),
    ]);
    assert_eq!(folder.names(""), ["a", "b"]);
    assert_eq!(folder.run("render b").ok().trim(), "B");
    assert_eq!(folder.run("render b --as public").code, 1);
    assert_eq!(folder.run("render shared").code, 1);
    let check = folder.run("check");
    assert_eq!(check.code, 1);
    for finding in [
        "a.yaml:1:11: error[duplicate-name]: `b` is the name of b.yaml",
        "`shared` is also an alias of a.yaml",
        "warning[unused-alias]: `My Note` can't be a prompt's name",
    ] {
        assert!(check.out.contains(finding), "{}", check.out);
    }
}
