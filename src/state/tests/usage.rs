//! Usage counts: exact across writers, kept by day, and bounded.

use std::fs;

use jiff::{Timestamp, ToSpan};
use tempfile::TempDir;

use crate::access::{Caller, Persona};
use crate::state::StateDir;
use crate::state::activity::{Client, Transport};
use crate::state::usage::{Counter, Get, KEPT_DAYS, PromptUsage, UsageReader};

const NOON: Timestamp = Timestamp::constant(1_800_014_400, 0);

fn state() -> (TempDir, StateDir) {
    let home = TempDir::new().expect("a scratch folder");
    let state = StateDir::new(Some(home.path().join("state")), home.path());
    (home, state)
}

fn count(counter: &Counter, prompt: &str, credential: Option<&str>, at: Timestamp) {
    let client = Client {
        name: "test".into(),
        transport: Transport::Http,
        caller: Caller::new(Persona::Authenticated, []),
        credential: credential.map(str::to_owned),
        pid: 1,
    };
    counter.count(&Get {
        prompt,
        client: &client,
        at,
        succeeded: true,
    });
}

fn read(state: &StateDir, days: u16) -> PromptUsage {
    let mut reader = UsageReader::new(state, days).expect("a folder");
    reader.poll(NOON).expect("a first reading").of(["p"])
}

/// A flush gives up after a few seconds, which a busy machine can need.
fn wait_for_gets(counter: &Counter, state: &StateDir, gets: u64) {
    let is_written = (0..20).any(|_| {
        counter.flush();
        read(state, KEPT_DAYS).gets >= gets
    });
    assert!(is_written);
}

fn days_ago(days: i64) -> Timestamp {
    NOON - (24 * days).hours()
}

#[test]
fn writers_that_run_at_once_lose_no_count() {
    let (_home, state) = state();
    let counters: Vec<Counter> = (0..4).map(|_| Counter::new(&state)).collect();
    std::thread::scope(|scope| {
        for counter in &counters {
            scope.spawn(move || {
                for _ in 0..10 {
                    (0..100).for_each(|_| count(counter, "p", Some("key ci"), NOON));
                    counter.flush();
                }
            });
        }
    });
    wait_for_gets(&counters[0], &state, 4000);
    assert_eq!(read(&state, 1).callers, [("ci".to_owned(), 4000)]);
}

#[test]
fn a_report_covers_its_days_and_names_the_busiest_caller_first() {
    let (_home, state) = state();
    let counter = Counter::new(&state);
    count(&counter, "p", Some("key old"), days_ago(3));
    count(&counter, "other", None, NOON);
    count(&counter, "p", None, days_ago(2));
    count(&counter, "p", Some("token with no subject"), days_ago(2));
    (0..3).for_each(|_| count(&counter, "p", Some("token Mo Lee"), days_ago(1)));
    wait_for_gets(&counter, &state, 6);

    let usage = read(&state, 3);
    assert_eq!((usage.gets, usage.last_used), (5, Some(days_ago(1))));
    assert_eq!(usage.daily, [2, 3, 0]);
    assert_eq!(usage.describe_callers(2), "Mo Lee (3), authenticated (2)");
    assert_eq!(read(&state, 4).describe_callers(1), "Mo Lee (3) and 2 more");
}

#[test]
fn endless_subjects_are_counted_exactly_in_a_bounded_file() {
    let (_home, state) = state();
    let counter = Counter::new(&state);
    for round in 1..=3 {
        for n in 0..4000 {
            count(&counter, "p", Some(&format!("token {round}-{n}")), NOON);
        }
        wait_for_gets(&counter, &state, 4000 * round);
    }
    let usage = read(&state, 1);
    assert_eq!((usage.gets, usage.callers.len()), (12_000, 5_001));
    assert_eq!(usage.callers[0], ("authenticated".to_owned(), 7_000));
}

#[test]
fn old_days_are_removed_and_a_damaged_day_starts_again() {
    let (_home, state) = state();
    let folder = state.library_folder("usage").expect("a folder");
    fs::create_dir_all(&folder).expect("a folder");
    let file = |days| folder.join(days_ago(days).strftime("%F.json").to_string());
    (1..400).for_each(|days| fs::write(file(days), r#"{"prompts": {}}"#).expect("a file"));
    fs::write(file(0), "{\"prom").expect("a file");
    fs::write(folder.join(".tmpLeft"), "").expect("a file");
    let damaged = UsageReader::new(&state, 2).expect("a folder").poll(NOON);
    assert_eq!(damaged.expect("a first reading").unreadable.len(), 1);

    let counter = Counter::new(&state);
    for gets in 1..=2 {
        count(&counter, "p", None, NOON);
        wait_for_gets(&counter, &state, gets);
    }
    assert!(file(365).exists() && !file(366).exists() && !folder.join(".tmpLeft").exists());
}

#[test]
fn counts_that_could_not_be_written_are_written_later() {
    let (home, state) = state();
    fs::write(home.path().join("state"), "in the way").expect("a file");
    let counter = Counter::new(&state);
    count(&counter, "p", None, NOON);
    counter.flush();
    fs::remove_file(home.path().join("state")).expect("a removal");
    wait_for_gets(&counter, &state, 1);
    assert_eq!(read(&state, 1).gets, 1);
}

#[test]
fn a_reader_reports_only_when_counts_or_the_date_change() {
    let (_home, state) = state();
    let (counter, mut reader) = (
        Counter::new(&state),
        UsageReader::new(&state, 2).expect("a folder"),
    );
    assert!(reader.poll(NOON).is_some() && reader.poll(NOON).is_none());
    count(&counter, "p", None, NOON);
    wait_for_gets(&counter, &state, 1);
    let mut daily = |now| reader.poll(now).map(|usage| usage.of(["p"]).daily);
    assert_eq!(daily(NOON), Some(vec![0, 1]));
    assert_eq!(daily(days_ago(-1)), Some(vec![1, 0]));
}
