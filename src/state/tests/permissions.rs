//! Only its owner can read the state.

use std::{fs, io};

use crate::state::{StateDir, drafts, files, keys, preferences};

#[test]
fn state_is_private_even_in_a_folder_that_others_can_read() -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let home = tempfile::tempdir()?;
    let theirs = home.path().join("theirs");
    fs::create_dir(&theirs)?;
    fs::set_permissions(&theirs, fs::Permissions::from_mode(0o755))?;
    for folder in [theirs.clone(), home.path().join("ours")] {
        let state = StateDir::new(Some(folder.clone()), &home.path().canonicalize()?);
        let mut drafts = drafts::Drafts::new(state.clone());
        drafts.keep(&crate::registry::Draft {
            path: "a.yaml".into(),
            base: None,
            text: String::new(),
        })?;
        keys::add(&state, "laptop", crate::access::Caller::admin()).expect("a key");
        preferences::Preferences::default().store(&state)?;
        files::replace(
            &state.library_folder("activity")?.join("one.jsonl"),
            b"",
            |_| Ok(()),
        )?;
        let mut files = 0;
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry?;
            let others = entry.metadata()?.permissions().mode() & 0o077;
            let expected = if entry.path() == theirs { 0o055 } else { 0 };
            assert_eq!(others, expected, "{entry:?}");
            files += usize::from(entry.file_type().is_file());
        }
        assert_eq!(files, 6, "those four, and the locks of drafts and keys");
    }
    Ok(())
}
