//! What differs between systems: signals, a terminal that goes away, and sharing stdio.

pub use self::platform::*;

/// Lets the thread that paints go ahead of this one. Only Linux keeps a priority for each thread.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(5).ok();
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::os::fd::AsFd;
    use std::{io, thread};

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{Signal, getpgrp, getpid, kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    use crate::tui::runtime::{Message, Post};

    /// Reports each signal that ends a program, and when the terminal is gone.
    /// Needs a tokio runtime to be current.
    pub fn on_stop(post: &Post) -> io::Result<()> {
        for (kind, from_keys) in [
            (SignalKind::hangup(), false),
            (SignalKind::terminate(), false),
            (SignalKind::quit(), true),
            (SignalKind::interrupt(), true),
        ] {
            let (mut signals, post) = (signal(kind)?, post.clone());
            tokio::spawn(async move {
                while signals.recv().await.is_some() {
                    post.send(if from_keys {
                        Message::Interrupt
                    } else {
                        Message::Stop
                    });
                }
            });
        }
        let post = post.clone();
        // Only a session's leader is sure to get SIGHUP, and crossterm reads a dead terminal for ever.
        thread::Builder::new()
            .name("hang-up".into())
            .spawn(move || {
                let terminal = io::stdout();
                let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
                while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
                if watched[0].revents().contains(PollFlags::HUP) {
                    post.send(Message::Stop);
                }
            })?;
        Ok(())
    }

    /// Makes a blocked read of the terminal return, by reporting a resize. Gives whether it will.
    pub fn wake_reader() -> bool {
        kill_process(getpid(), Signal::WINCH).is_ok()
    }

    /// Sets standard input and output aside for a client, and points both at the terminal, so
    /// that nothing which the workbench or a library prints can reach that client.
    /// Gives `None`, and changes nothing, where there is no terminal to draw on.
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

    use crate::tui::runtime::{Message, Post};

    pub fn on_stop(post: &Post) -> io::Result<()> {
        let post = post.clone();
        tokio::spawn(async move {
            while tokio::signal::ctrl_c().await.is_ok() {
                post.send(Message::Interrupt);
            }
        });
        Ok(())
    }

    pub fn wake_reader() -> bool {
        false
    }

    pub fn take_stdio() -> io::Result<Option<(File, File)>> {
        Ok(None)
    }
}
