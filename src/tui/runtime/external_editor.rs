//! Running the user's `$VISUAL` or `$EDITOR` on a file.

use std::path::Path;
use std::process::Command;
use std::{env, io};

const DEFAULT_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Opens a file in the user's editor, and waits for that program to exit.
pub fn open(file: &Path) -> io::Result<()> {
    let editor = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| env::var(name).ok())
        .find(|editor| !editor.trim().is_empty())
        .unwrap_or_else(|| DEFAULT_EDITOR.to_owned());
    let words = split_command(&editor, cfg!(windows));
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| io::Error::other(format!("`{editor}` is not a command")))?;
    let run = |program: &str| Command::new(program).args(arguments).arg(file).status();
    let status = match run(program) {
        // Windows looks only for an .exe, and editors such as VS Code install a .cmd.
        Err(_) if cfg!(windows) => run(&format!("{program}.cmd")),
        status => status,
    };
    let problem = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => format!("`{editor}` ended with {status}"),
        Err(error) => format!("can't run `{editor}`: {error}; set $EDITOR"),
    };
    Err(io::Error::other(problem))
}

/// Splits a command as a shell would. The path of a program stays whole, even with spaces in it.
fn split_command(command: &str, keep_backslashes: bool) -> Vec<String> {
    if Path::new(command).is_file() {
        vec![command.to_owned()]
    } else if keep_backslashes {
        shlex::split(&command.replace('\\', r"\\")).unwrap_or_default()
    } else {
        shlex::split(command).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_separates_folders_on_windows_and_escapes_elsewhere() {
        assert_eq!(split_command(r"C:\bin\ed.exe", true), [r"C:\bin\ed.exe"]);
        assert_eq!(
            split_command(r#""\\host\My Tools\ed.exe" --wait"#, true),
            [r"\\host\My Tools\ed.exe", "--wait"]
        );
        assert_eq!(split_command(r"my\ ed -w", false), ["my ed", "-w"]);
    }

    #[test]
    fn a_programs_path_needs_no_quotes() -> io::Result<()> {
        let program = tempfile::Builder::new().prefix("my editor").tempfile()?;
        let path = program.path().to_string_lossy();
        assert_eq!(split_command(&path, cfg!(windows)), [path]);
        Ok(())
    }
}
