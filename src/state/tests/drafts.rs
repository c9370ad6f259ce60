//! Drafts outlive their workbench, and come back in the right library.

use std::io;
use std::path::Path;

use crate::registry::Draft;
use crate::state::StateDir;
use crate::state::drafts::Drafts;

fn draft(text: &str) -> Draft {
    Draft {
        path: "greet.yaml".into(),
        base: None,
        text: text.into(),
    }
}

#[test]
fn two_drafts_of_one_file_both_come_back_in_turn_once_their_owners_are_gone() -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let open = || Drafts::new(StateDir::new(Some(home.path().into()), home.path()));
    let (mut one, mut two, mut next) = (open(), open(), open());
    one.keep(&draft("one"))?;
    two.keep(&draft("two"))?;
    assert!(next.recover(|_| true)?.drafts.is_empty());

    drop((one, two));
    let first = next.recover(|_| true)?;
    assert_eq!((first.drafts.len(), first.waiting), (1, 1));
    next.forget(&first.drafts[0].path)?;
    let second = next.recover(|_| true)?;
    let mut texts = [&*first.drafts[0].text, &*second.drafts[0].text];
    texts.sort_unstable();
    assert_eq!(texts, ["one", "two"]);
    Ok(())
}

#[test]
fn a_draft_comes_back_only_in_its_own_library() -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let open = |library| {
        Drafts::new(StateDir::new(
            Some(home.path().into()),
            &home.path().join(library),
        ))
    };
    open("a/prompts").keep(&draft("for a"))?;
    let mut other = open("b/prompts");
    assert_eq!(other.recover(|_| true)?.drafts, []);
    other.keep(&draft("for b"))?;
    other.forget(Path::new("greet.yaml"))?;
    assert_eq!(
        open("a/prompts").recover(|_| true)?.drafts,
        [draft("for a")]
    );
    Ok(())
}
