//! A scratch library with its state folder, and the servers that run on it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{NamedTempFile, TempDir};

use crate::client::{Client, ERAS, Http, Piped};

pub const TIMEOUT: Duration = Duration::from_secs(60);

/// One prompt for each level of access.
pub const LEVELS: &[(&str, &str)] = &[
    (
        "greet.yaml",
        "description: Greet someone.\naccess: public\narguments:\n  - {name: who, required: true}\n  \
         - {name: tone, choices: [formal, friendly, terse], default: friendly}\n\
         body: 'A {{ args.tone }} hello to {{ args.who }}'\n",
    ),
    (
        "whoami.yaml",
        "description: Names the caller.\naccess: authenticated\nbody: \"{{ persona }} {{ groups | join('+') }}\"\n",
    ),
    (
        "audit.yaml",
        "description: For the owner.\naccess: admin\narguments: [{name: area, choices: [SECRET]}]\nbody: SECRET\n",
    ),
];

/// Runs until it reaches the limit on a render's work.
pub const ENDLESS: (&str, &str) = (
    "endless.yaml",
    "access: public\nbody: '{% for a in range(9000) %}{% for b in range(9000) %}{% endfor %}{% endfor %}'\n",
);

/// Waits until `probe` gives something.
#[track_caller]
pub fn until<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn until_true(mut probe: impl FnMut() -> bool) {
    until(|| probe().then_some(()));
}

pub struct Site(TempDir);

impl Site {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let site = Self(TempDir::new().unwrap());
        fs::create_dir(site.library()).unwrap();
        files.iter().for_each(|(path, text)| site.write(path, text));
        site
    }

    /// [`LEVELS`] and some more.
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::new(&[LEVELS, files].concat())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn library(&self) -> PathBuf {
        self.path("prompts")
    }

    /// Saves by rename, as vim does.
    pub fn write(&self, path: &str, text: &str) {
        let (draft, path) = (self.path("draft"), self.library().join(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&draft, text).unwrap();
        fs::rename(draft, path).unwrap();
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuedeck"));
        command.args(words).env_clear().stdin(Stdio::null());
        command.env("CUEDECK_DIR", self.library());
        command.env("CUEDECK_STATE_DIR", self.path("state"));
        command
    }

    /// The stdout of a command that must succeed.
    pub fn run(&self, words: &[&str]) -> String {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(words).output().unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// The stderr of a command that must exit with `code`.
    pub fn fail(&self, words: &[&str], code: i32) -> String {
        let output = self.command(words).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{stderr}");
        stderr
    }

    pub fn key(&self, name: &str, caller: &[&str]) -> String {
        let printed = self.run(&[&["key", "add", name], caller].concat());
        printed.strip_suffix('\n').unwrap().to_owned()
    }

    pub fn serve_http(&self, flags: &[&str]) -> (Process, String) {
        let words = [&["serve", "--http", "127.0.0.1:0"], flags].concat();
        let server = Process::start(&mut self.command(&words));
        let url = server.wait_for_url();
        (server, url)
    }

    pub fn serve_stdio(&self, revision: &'static str, flags: &[&str]) -> Piped {
        Piped::start(self.command(&[&["serve"], flags].concat()), revision)
    }

    /// Runs `check` on a client of each era on each transport, all of them the same caller.
    pub fn each_client(
        &self,
        caller: &[&str],
        flags: &[&str],
        mut check: impl FnMut(&mut dyn Client),
    ) {
        let key = (caller != PUBLIC).then(|| self.key("each", caller));
        let (_server, url) = self.serve_http(flags);
        for revision in ERAS {
            println!("stdio at {revision}");
            check(&mut self.serve_stdio(revision, &[caller, flags].concat()));
            println!("HTTP at {revision}");
            let client = Http::new(&url, revision);
            check(&mut key.iter().fold(client, |client, key| client.bearing(key)));
        }
        if key.is_some() {
            self.run(&["key", "revoke", "each"]);
        }
    }
}

pub const PUBLIC: &[&str] = &["--as", "public"];
pub const EDITOR: &[&str] = &["--group", "editors"];
pub const ADMIN: &[&str] = &["--as", "admin"];

/// A running program, which ends with the test.
pub struct Process {
    pub child: Child,
    stderr: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        let child = command
            .stderr(File::create(&stderr).unwrap())
            .spawn()
            .unwrap();
        Self { child, stderr }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    /// The first whole line of the log that holds `text`, once there is one.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        until(|| {
            let log = self.log();
            let mut lines = log.split_inclusive('\n');
            let found = lines.find(|line| line.contains(text) && line.ends_with('\n'));
            found.map(|line| line.trim_end().to_owned())
        })
    }

    pub fn wait_for_url(&self) -> String {
        let line = self.wait_for_log("http://");
        line.rsplit(' ').next().unwrap().to_owned()
    }

    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        until(|| self.child.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            self.log()
                .lines()
                .rev()
                .take(20)
                .for_each(|line| println!("log: {line}"));
        }
    }
}
