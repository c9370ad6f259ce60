//! Runs a model that is a program: the prompt goes to its stdin, and the answer comes from its stdout.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::answer::excerpt;
use super::secrets::Secrets;
use crate::mutex::lock;

/// How much of the end of stderr is kept for an error message.
const STDERR_BYTES: usize = 16 << 10;

/// Passes each piece of the program's output to `on_text`. Dropping the future ends the program.
pub(super) async fn stream(
    (program, arguments): (&str, &[String]),
    secrets: &Secrets,
    input: String,
    on_text: &mut dyn FnMut(&str) -> Result<(), String>,
) -> Result<(), String> {
    let failed = |error: std::io::Error| format!("`{program}` can't be run: {error}");
    let mut command = Command::new(program);
    command.args(arguments).kill_on_drop(true);
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().map_err(failed)?;
    let tree = child.id().map(ProcessTree::new);
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut stdin), Some(mut stdout), Some(stderr)) = pipes else {
        return Err(format!("`{program}` can't be given its input"));
    };
    let write = async move {
        // A program may answer without reading all of its input, so a failed write is not an error.
        let _ = stdin.write_all(input.as_bytes()).await;
        Ok(())
    };
    let read = async {
        let mut decoder = encoding_rs::UTF_8.new_decoder();
        let mut bytes = vec![0; 8192];
        loop {
            let count = stdout.read(&mut bytes).await.map_err(failed)?;
            let mut text = String::with_capacity(count * 3 + 16);
            let _ = decoder.decode_to_string(&bytes[..count], &mut text, count == 0);
            on_text(&text)?;
            if count == 0 {
                return Ok::<_, String>(());
            }
        }
    };
    let exit = async {
        let status = child.wait().await.map_err(failed);
        // Kill any child processes that are left, since they would keep the pipes open.
        drop(tree);
        status
    };
    let complaint = async { Ok(last_lines(stderr, secrets).await) };
    let ((), (), status, complaint) = tokio::try_join!(write, read, exit, complaint)?;
    match (status.success(), complaint.is_empty()) {
        (true, _) => Ok(()),
        (false, true) => Err(format!("`{program}` failed with {status}")),
        (false, false) => Err(format!("`{program}` failed with {status}: {complaint}")),
    }
}

async fn last_lines(mut stream: impl AsyncRead + Unpin, secrets: &Secrets) -> String {
    let mut bytes = Vec::with_capacity(2 * STDERR_BYTES);
    while stream
        .read_buf(&mut bytes)
        .await
        .is_ok_and(|count| count > 0)
    {
        bytes.drain(..bytes.len().saturating_sub(STDERR_BYTES));
    }
    let text = secrets.mask_error(&String::from_utf8_lossy(&bytes));
    let lines = Vec::from_iter(text.trim_end().lines());
    excerpt(&lines[lines.len().saturating_sub(4)..].join("\n"))
}

/// A program with everything that it starts. Dropping it ends them all.
struct ProcessTree(u32);

impl ProcessTree {
    fn new(id: u32) -> Self {
        running().insert(id);
        Self(id)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        kill_tree(self.0);
        running().remove(&self.0);
    }
}

fn running() -> MutexGuard<'static, BTreeSet<u32>> {
    static RUNNING: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
    lock(&RUNNING)
}

/// Ends every model's program. Call it before exiting while another thread may be waiting for one.
pub fn stop_commands() {
    running().iter().copied().for_each(kill_tree);
}

#[cfg(unix)]
fn kill_tree(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(windows)]
fn kill_tree(id: u32) {
    let mut taskkill = std::process::Command::new("taskkill");
    let _ = taskkill
        .args(["/F", "/T", "/PID", &id.to_string()])
        .output();
}
