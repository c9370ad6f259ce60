//! A library's state is found again, however its path is written and whichever link is swapped.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::access::Caller;
use crate::registry::Fingerprint;
use crate::state::drafts::Drafts;
use crate::state::files::write_private;
use crate::state::identity::library_name;
use crate::state::{StateDir, keys};
use crate::text::sha256_hex;

fn point(link: &Path, target: &str) -> io::Result<()> {
    let _ = fs::remove_file(link);
    symlink(target, link)
}

#[test]
fn every_way_to_write_a_path_gives_one_name() -> io::Result<()> {
    let site = tempfile::tempdir()?;
    let name = |path: &str| library_name(&site.path().join("state"), &site.path().join(path));
    fs::create_dir_all(site.path().join("prompts/inner"))?;
    symlink(".", site.path().join("here"))?;
    for path in [
        "prompts/",
        "prompts/.",
        "./prompts",
        "prompts/inner/..",
        "here/prompts",
    ] {
        assert_eq!(name(path), name("prompts"), "{path}");
    }
    assert_ne!(name("prompts"), name("prompts/inner"));
    Ok(())
}

#[test]
fn the_name_stays_when_any_link_in_the_path_is_swapped() -> io::Result<()> {
    for library in [
        "current",
        "current/prompts",
        "current/prompts/team",
        "here/current/prompts",
    ] {
        let site = tempfile::tempdir()?;
        let name = |path: &str| library_name(&site.path().join("state"), &site.path().join(path));
        symlink(".", site.path().join("here"))?;
        let mut names = Vec::new();
        for release in ["one", "two", "three"] {
            fs::create_dir_all(site.path().join(release).join("prompts/team"))?;
            point(&site.path().join("current"), release)?;
            names.push(name(library));
            fs::remove_dir_all(site.path().join(release))?;
        }
        names.push(name(library.trim_start_matches("here/")));
        assert!(names.iter().all(|name| *name == names[0]), "{names:?}");
    }
    Ok(())
}

#[test]
fn keys_and_drafts_of_version_0_1_are_found_before_and_after_a_swap() -> io::Result<()> {
    const KEY: &str = r#"{"version": 1, "name": "laptop", "persona": "admin", "groups": [], "created": "2026-03-01T09:30:00.123456789Z"}"#;
    let site = tempfile::tempdir()?;
    let site = site.path().canonicalize()?;
    let short_hash = |path: &Path| sha256_hex(path.as_os_str().as_encoded_bytes())[..16].to_owned();
    let old_name = format!("prompts-{}", short_hash(&site.join("one/prompts")));
    let folder = site.join("state").join(&old_name);
    let key_file = format!("keys/{}.json", sha256_hex(b"cdk_old"));
    write_private(&folder.join(key_file), KEY.as_bytes())?;
    let draft_file = format!(
        "412x18a4c5e1f0b2d3c7.{}.json",
        short_hash("a.yaml".as_ref())
    );
    let base: Vec<u8> = <sha2::Sha256 as sha2::Digest>::digest("body: a\n").to_vec();
    let draft = format!(
        r#"{{"version":1,"draft":{{"path":"a.yaml","base":{base:?},"text":"body: b\n"}}}}"#
    );
    write_private(
        &folder.join("drafts").join(&old_name).join(draft_file),
        draft.as_bytes(),
    )?;

    for release in ["one", "two"] {
        fs::create_dir_all(site.join(release).join("prompts"))?;
        point(&site.join("current"), release)?;
        let library = site.join("current/prompts");
        let found = site
            .join("state")
            .join(library_name(&site.join("state"), &library));
        let state = StateDir::new(Some(found), &library);
        let key = keys::find(&state, "cdk_old").expect("the key");
        assert_eq!((&*key.name, key.caller), ("laptop", Caller::admin()));
        let drafts = Drafts::new(state).recover(|_| true)?.drafts;
        assert_eq!(drafts[0].text, "body: b\n");
        assert_eq!(drafts[0].base, Some(Fingerprint::of("body: a\n")));
    }
    Ok(())
}
