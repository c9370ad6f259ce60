//! Models that are programs, and stopping with Ctrl+C.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{KEY, User, assert_has, say};
use crate::folder::Run;

fn with_script(cases: &[(&str, &str)], script: &str, more: &str) -> User {
    let models = format!("[models.sh]\ncommand = ['sh', 'model.sh']\n{more}");
    let user = User::new(&say(cases), &models);
    user.0.write("model.sh", script);
    user
}

#[test]
fn a_command_gets_what_render_prints_and_no_shell_reads_it() {
    let user = User::new(&say(&[]), "[models.cat]\ncommand = ['cat']");
    let value = "$(touch made) é\n".repeat(20_000);
    user.0.write("value", &value);
    assert_eq!(user.run("run say --file text=value").ok(), value);
    assert!(!user.0.path("made").exists());
}

#[test]
fn a_command_that_fails_is_missing_or_never_stops_gives_a_clear_error() {
    let script =
        r#"case $(cat) in fail) echo half; echo "bad $OPENAI_API_KEY" >&2; exit 3;; *) yes;; esac"#;
    let user = with_script(&[], script, "[models.gone]\ncommand = ['./gone']");
    let mut command = user.command("run say text=fail -m sh");
    let run = Run::from(command.env("OPENAI_API_KEY", KEY).output().expect("a run"));
    assert_has(&run.err, "`sh` failed with exit status: 3: bad [key]");
    assert_has(&user.run("run say -m sh").err, "limit of 1 MiB");
    assert_has(&user.run("run say -m gone").err, "`./gone` can't be run");
}

#[test]
fn a_command_that_hangs_ends_at_the_timeout() {
    let user = with_script(&[], "sleep 600", "timeout = 0.3");
    assert_has(&user.run("run say").err, "no complete answer within 0.3 s");
}

#[test]
fn ctrl_c_keeps_finished_answers_and_leaves_no_process() {
    // The program and its child hold a pipe open, so the pipe ends only when both are gone.
    let script =
        "case $(cat) in quick) echo done;; *) exec 3>alive; sleep 600 & echo up >&3; wait;; esac";
    let user = with_script(&[("quick", "{}"), ("slow", "{}")], script, "");
    let made = Command::new("mkfifo").arg(user.0.path("alive")).status();
    assert!(made.expect("mkfifo").success());
    let mut command = user.command("eval --json --jobs 1");
    let child = command.stdout(Stdio::piped()).spawn().expect("the program");
    let mut alive = BufReader::new(File::open(user.0.path("alive")).expect("the pipe"));
    alive.read_line(&mut String::new()).expect("a line");

    kill_process(Pid::from_child(&child), Signal::INT).expect("a signal");
    let run = Run::from(child.wait_with_output().expect("an exit"));
    assert_eq!(alive.read(&mut [0]).expect("the pipe's end"), 0);
    assert_eq!(run.code, 130);
    assert_eq!(run.json()["results"][0]["status"], "pass");
    assert_eq!(run.json()["results"][1]["status"], "error");

    user.0.write("model.sh", "echo again");
    assert_eq!(user.results("", "answer"), ["done\n", "again\n"]);
}
