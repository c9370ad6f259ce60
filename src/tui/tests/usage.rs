//! Usage counts and the traffic filter.

use std::time::Duration;

use jiff::ToSpan;

use super::*;
use crate::state::activity::{Client, Outcome, Request, Traffic, Transport};
use crate::state::usage::{Counter, Get, RECENT_DAYS, UsageReader};

const NOW: jiff::Timestamp = jiff::Timestamp::constant(1_800_014_400, 0);

fn client(key: &str) -> Arc<Client> {
    Arc::new(Client {
        name: "Zed".into(),
        transport: Transport::Http,
        caller: Caller::admin(),
        credential: Some(format!("key {key}")),
        pid: 7,
    })
}

/// `greet` has 8 gets by `ci` two days ago, and 1 by `laptop` today.
fn used() -> Bench {
    let mut bench = Bench::site();
    let state = StateDir::new(Some(bench.home.path().join("state")), bench.library.root());
    let counter = Counter::new(&state);
    for (key, hours) in [("ci", 48); 8].into_iter().chain([("laptop", 0)]) {
        counter.count(&Get {
            prompt: "greet",
            client: &client(key),
            at: NOW - hours.hours(),
            succeeded: true,
        });
    }
    let mut reader = UsageReader::new(&state, RECENT_DAYS).expect("a folder");
    let usage = (0..20).find_map(|_| {
        counter.flush();
        reader
            .poll(NOW)
            .filter(|usage| usage.of(["greet"]).gets == 9)
    });
    bench.send(Event::Usage(usage.expect("the counts")));
    bench
}

#[test]
fn the_list_and_the_table_chart_a_prompts_recent_days() {
    let mut bench = used();
    bench.open("greet").sees("···█·▁ 9 gets");
    bench.open("news").lacks(" gets");
    used().keys("1z").sees("9 ····█·▁");
}

#[test]
fn renaming_and_deleting_say_who_used_the_prompt() {
    let mut bench = used();
    bench.open("greet").keys("d");
    bench.sees("by ci (8), laptop (1)").keys("<esc>r");
    bench.sees("by ci (8), laptop (1)").keys("<esc>");
    bench.open("news").keys("d").lacks("Used in the last");
}

#[test]
fn traffic_is_filtered_by_words_from_any_column() {
    let request = |(key, prompt, outcome): (&str, &str, Outcome)| Request {
        at: jiff::Timestamp::UNIX_EPOCH,
        client: client(key),
        method: "prompts/get".into(),
        prompt: Some(prompt.into()),
        outcome,
        took: Duration::from_millis(1),
    };
    let requests = [
        ("laptop", "plan", Outcome::BadArgument),
        ("laptop", "news", Outcome::Ok),
        ("ci", "tutor", Outcome::Hidden),
    ];
    let mut bench = Bench::site();
    bench.send(Event::Traffic(Traffic {
        clients: Vec::new(),
        requests: requests.map(request).into(),
    }));
    bench.keys("t/Laptop").sees("Traffic 2 of 3").lacks("tutor");
    bench.keys("<esc>").sees("Traffic 3").sees("Jan 1 00:00:00");
    bench.keys("/laptop refused<enter>").sees("Traffic 1 of 3");
    bench.keys("<enter>").sees("Body · plan");
}
