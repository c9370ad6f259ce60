//! The manual's key list is the command table.

use std::fmt::Write;

use crate::tui::command::{Scope, TABLE};
use crate::tui::keymap::Keymap;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/workbench.md");
const HEADING: &str = "## Every key\n";

#[test]
fn the_manual_lists_every_command_with_its_keys() -> Result<(), Box<dyn std::error::Error>> {
    let (keymap, mut list) = (Keymap::default(), String::new());
    for scope in Scope::ALL {
        writeln!(
            list,
            "\n### {}\n\n| Keys | Command | Does |\n|---|---|---|",
            scope.title()
        )?;
        for spec in TABLE.iter().filter(|spec| spec.scope == scope) {
            let keys: Vec<String> = keymap
                .keys(spec.command)
                .map(|key| format!("`{key}`"))
                .collect();
            writeln!(
                list,
                "| {} | `{}` | {} |",
                keys.join(" "),
                spec.command.name(),
                spec.help
            )?;
        }
    }
    let page = std::fs::read_to_string(PAGE)?;
    let (prose, listed) = page.split_once(HEADING).ok_or("the heading is gone")?;
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return Ok(std::fs::write(PAGE, [prose, HEADING, &list].concat())?);
    }
    assert_eq!(listed, list, "run this test with UPDATE_MANUAL=1");
    Ok(())
}
