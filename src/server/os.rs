//! Calls to the operating system: signals, standard streams and tuning. Tuning that fails is ignored.

use std::fs::File;
use std::io;

use tokio::net::TcpStream;

/// Resolves on SIGTERM or Ctrl+C.
#[cfg(unix)]
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Resolves on Ctrl+C.
#[cfg(windows)]
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// This process's standard input and output, without the standard library's buffers and locks.
pub fn standard_streams() -> io::Result<(File, File)> {
    #[cfg(unix)]
    let copy = |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned();
    #[cfg(windows)]
    let copy =
        |stream: &dyn std::os::windows::io::AsHandle| stream.as_handle().try_clone_to_owned();
    Ok((copy(&io::stdin())?.into(), copy(&io::stdout())?.into()))
}

/// Makes the streams blocking, whatever the client passed, and enlarges the pipe so that a long list
/// fits in one write.
pub(super) fn tune_stdio(_input: &File, _output: &File) {
    #[cfg(unix)]
    for file in [_input, _output] {
        let _ = rustix::io::ioctl_fionbio(file, false);
    }
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_output, 1024 * 1024);
}

/// Has the kernel close a connection whose peer has vanished, or has stopped reading.
pub(super) fn close_when_stalled(_stream: &TcpStream, _timeout: std::time::Duration) {
    #[cfg(target_os = "linux")]
    {
        let milliseconds = u32::try_from(_timeout.as_millis()).unwrap_or(u32::MAX);
        let _ = rustix::net::sockopt::set_tcp_user_timeout(_stream, milliseconds);
    }
}

/// Raises the limit on open files towards `wanted`, and returns how many of those are allowed.
#[cfg(unix)]
pub(super) fn allow_open_files(wanted: usize) -> usize {
    use rustix::process::{Resource, getrlimit, setrlimit};
    let mut limit = getrlimit(Resource::Nofile);
    let reachable = limit.maximum.unwrap_or(u64::MAX).min(wanted as u64);
    limit.current = limit.current.map(|current| current.max(reachable));
    let _ = setrlimit(Resource::Nofile, limit);
    let allowed = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    allowed.min(wanted as u64) as usize
}

#[cfg(not(unix))]
pub(super) fn allow_open_files(wanted: usize) -> usize {
    wanted
}

/// Gives the serving threads priority over this one. A nice value of 10 still delayed one request in
/// a hundred on a shared core, and 19 would starve this thread on a busy machine.
pub(super) fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);
}
