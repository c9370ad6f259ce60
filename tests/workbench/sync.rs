//! Syncing skills from the workbench, which writes to the process's current folder.

use crate::terminal::Home;

#[test]
fn connect_syncs_skills_once_the_caller_is_confirmed() {
    let home = Home::new();
    let mut terminal = home.workbench();
    terminal.keys("C").sees("Sync skills to this folder");
    terminal.keys("\r").sees("Sync skills as admin?");
    assert!(!home.path(".agents").exists());
    terminal.keys("y").sees("skill folders: 2 created");
    assert!(
        home.read(".agents/skills/greet/SKILL.md")
            .contains("name: greet")
    );
}
