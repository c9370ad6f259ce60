//! What differs between systems: signals, a terminal that goes away, and sharing stdio.

pub use self::platform::*;

/// Lets the thread that draws run before this one. Only Linux keeps a priority for each thread.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(5).ok();
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::os::fd::AsFd;
    use std::time::Duration;
    use std::{io, thread};

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{Signal, getpgrp, getpid, kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    use crate::tui::runtime::queue::{Message, Queue};

    /// How long one read of the terminal blocks. [`wake_reader`] ends it sooner.
    pub const READ_TIMEOUT: Duration = Duration::from_secs(60 * 60);

    /// Reports each signal that ends a program, and when the terminal is gone.
    /// Needs a tokio runtime to be current.
    pub fn watch_for_stop(queue: &Queue) -> io::Result<()> {
        for (kind, from_keys) in [
            (SignalKind::hangup(), false),
            (SignalKind::terminate(), false),
            (SignalKind::quit(), true),
            (SignalKind::interrupt(), true),
        ] {
            let (mut signals, queue) = (signal(kind)?, queue.clone());
            tokio::spawn(async move {
                while signals.recv().await.is_some() {
                    queue.send(if from_keys {
                        Message::Interrupt
                    } else {
                        Message::Stop
                    });
                }
            });
        }
        let queue = queue.clone();
        // Only a session's leader is sure to get SIGHUP, and crossterm reads a dead terminal for ever.
        thread::Builder::new()
            .name("hang-up".into())
            .spawn(move || {
                let terminal = io::stdout();
                let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
                while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
                if watched[0].revents().contains(PollFlags::HUP) {
                    queue.send(Message::Stop);
                }
            })?;
        Ok(())
    }

    /// Makes a blocked read of the terminal return, by reporting a resize.
    pub fn wake_reader() {
        kill_process(getpid(), Signal::WINCH).ok();
    }

    /// Sets standard input and output aside for a client, and points both at the terminal, so
    /// that nothing which the workbench or a library prints can reach that client.
    /// Returns `None`, and changes nothing, where there is no terminal to draw on.
    pub fn take_stdio() -> io::Result<Option<(File, File)>> {
        let terminal = File::options().read(true).write(true).open("/dev/tty").ok();
        // A background job would be stopped as soon as it touched the terminal.
        let Some(terminal) =
            terminal.filter(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
        else {
            return Ok(None);
        };
        let input = io::stdin().as_fd().try_clone_to_owned()?;
        let output = io::stdout().as_fd().try_clone_to_owned()?;
        rustix::stdio::dup2_stdin(&terminal)?;
        rustix::stdio::dup2_stdout(&terminal)?;
        Ok(Some((input.into(), output.into())))
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::File;
    use std::io;
    use std::time::Duration;

    use crate::tui::runtime::queue::{Message, Queue};

    pub fn watch_for_stop(queue: &Queue) -> io::Result<()> {
        let queue = queue.clone();
        tokio::spawn(async move {
            while tokio::signal::ctrl_c().await.is_ok() {
                queue.send(Message::Interrupt);
            }
        });
        Ok(())
    }

    /// Nothing can wake a blocked read here, so the reader looks for a pause request this often.
    pub const READ_TIMEOUT: Duration = Duration::from_millis(50);

    pub fn wake_reader() {}

    pub fn take_stdio() -> io::Result<Option<(File, File)>> {
        Ok(None)
    }
}
