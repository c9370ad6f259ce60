//! What servers record, a workbench reads.

use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use jiff::Timestamp;

use crate::access::{Caller, Persona};
use crate::state::StateDir;
use crate::state::activity::*;
use crate::state::files::list_files;

fn client(name: &str) -> Arc<Client> {
    Arc::new(Client {
        name: name.to_owned(),
        transport: Transport::Stdio,
        caller: Caller::new(Persona::Authenticated, ["editors".to_owned()]),
        credential: None,
        pid: 1,
    })
}

fn request(client: &Arc<Client>, number: usize) -> Request {
    Request {
        at: Timestamp::now(),
        client: Arc::clone(client),
        method: "prompts/get".into(),
        prompt: Some(format!("p{number}")),
        outcome: Outcome::Hidden,
        took: Duration::from_micros(7),
    }
}

/// Polls until the traffic is as `wanted`.
fn follow(follower: &mut Follower, wanted: impl Fn(&Traffic) -> bool) -> Traffic {
    let deadline = std::time::Instant::now() + Duration::from_secs(30);
    loop {
        match follower.poll() {
            Some(traffic) if wanted(&traffic) => return traffic,
            _ => assert!(std::time::Instant::now() < deadline, "it never came"),
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_follower_sees_every_server_and_notices_one_leave() -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let state = StateDir::new(Some(home.path().to_owned()), home.path());
    let mut follower = Follower::new(&state);
    assert_eq!(follower.poll(), Some(Traffic::default()));
    assert_eq!(follower.poll(), None);

    let (editor, desktop) = (client("editor"), client("desktop"));
    let (first, second) = (Recorder::new(&state), Recorder::new(&state));
    let present = (first.connect(&editor), second.connect(&desktop));
    let requests = [request(&editor, 1), request(&desktop, 2)];
    first.record(requests[0].clone());
    second.record(requests[1].clone());
    let traffic = follow(&mut follower, |t| t.clients.len() + t.requests.len() == 4);
    assert!(requests.iter().all(|sent| traffic.requests.contains(sent)));

    let other_library = StateDir::new(Some(home.path().to_owned()), &home.path().join("other"));
    assert_eq!(
        Follower::new(&other_library).poll(),
        Some(Traffic::default())
    );

    drop(present.0);
    let traffic = follow(&mut follower, |traffic| traffic.clients.len() == 1);
    assert_eq!(
        (traffic.clients, traffic.requests.len()),
        (vec![desktop], 2)
    );
    Ok(())
}

#[test]
fn a_full_file_keeps_its_clients_and_latest_requests() -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let state = StateDir::new(Some(home.path().to_owned()), home.path());
    let (recorder, editor) = (Recorder::new(&state), client("editor"));
    let _present = recorder.connect(&editor);
    for number in 0..=9_000 {
        recorder.record(request(&editor, number));
        if number % 400 == 0 {
            recorder.flush();
        }
    }
    let is_last = |request: &Request| request.prompt.as_deref() == Some("p9000");
    let traffic = follow(&mut Follower::new(&state), |traffic| {
        traffic.requests.iter().any(is_last)
    });
    assert_eq!(traffic.clients, [editor]);
    assert_eq!(traffic.requests.len(), 500);
    assert!(
        fs::metadata(&list_files(&state.library_folder("activity")?, "jsonl")?[0])?.len()
            <= 512 * 1024
    );
    Ok(())
}
