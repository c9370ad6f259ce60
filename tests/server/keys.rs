//! Which caller a new key stands for, and finding keys in the default state folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::client::{Client, Http, NEW};
use crate::site::{Process, Site};

#[test]
fn a_key_is_authenticated_unless_asked_otherwise() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (site.key("laptop", &[]), site.serve_http(&[]));
    let mut client = Http::new(&url, NEW).bearing(&key);
    assert_eq!(client.names(), ["greet", "whoami"]);
    assert!(
        site.run(&["key", "add", "--help"])
            .contains("authenticated]")
    );
}

#[test]
fn a_key_can_be_revoked_after_a_link_in_the_librarys_path_is_swapped() {
    for (working_folder, library) in [("", "current/prompts"), ("current", "prompts")] {
        let site = Site::new(&[]);
        let release = |name: &str| {
            fs::create_dir_all(site.path(name).join("prompts")).unwrap();
            symlink(name, site.path("next")).unwrap();
            fs::rename(site.path("next"), site.path("current")).unwrap();
        };
        let command = |words: &[&str]| -> Command {
            let mut command = site.command(words);
            let folder = site.path(working_folder);
            command.env_clear().current_dir(&folder).env("PWD", folder);
            command.env("XDG_STATE_HOME", site.path("home"));
            command.args(["--dir", library]);
            command
        };
        release("one");
        let key = command(&["key", "add", "laptop"]).output().unwrap().stdout;
        let server = Process::start(&mut command(&["serve", "--http", "127.0.0.1:0"]));
        let client = Http::new(&server.wait_for_url(), NEW);
        let client = client.bearing(str::from_utf8(&key).unwrap().trim());
        assert_eq!(client.list().status, 200);

        release("two");
        let revoked = command(&["key", "revoke", "laptop"]).output().unwrap();
        assert!(revoked.status.success(), "{revoked:?}");
        assert_eq!(client.list().status, 401);
    }
}
