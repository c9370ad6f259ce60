"""Times reviewing: `diff` in a large library, and the workbench's history in a long one.

Usage: review.py CUEDECK
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

import libraries
from report import Report
from servers import median_ms, now, scratch
from workbench import ESCAPE, FRAME_END, Workbench

PROMPTS, COMMITS = 10_000, 10_000


def git(folder: Path, *words: str, stdin: bytes = b"") -> None:
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
    subprocess.run(["git", "-C", folder, *settings, *words], input=stdin, capture_output=True, check=True)


def one_edit(program: str, folder: Path, report: Report) -> None:
    report.heading(f"One edit among {PROMPTS:,} prompts")
    library = libraries.write(folder / "prompts", PROMPTS)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "--message", "Start")
    name, text = libraries.native(7)
    (library / name).write_text(text + "  Edited.\n")

    def run(command: str) -> bytes:
        return subprocess.run([program, command, "--dir", library], capture_output=True, check=True).stdout

    assert b"1 change since HEAD" in run("diff")
    took = {"list": median_ms(lambda: run("list"), 7), "diff": median_ms(lambda: run("diff"), 7)}
    report.figures("ms", took)
    report.at_most("diff, times list", took["diff"] / took["list"], 3)


def commit(number: int) -> str:
    """Git's fast-import command for one commit. The first adds 100 prompts, and each later one edits one."""
    command = f"commit refs/heads/main\ncommitter Bench <bench@example.org> {1_700_000_000 + number} +0000\n"
    command += f"data <<END\nEdit {number}\nEND\n"
    for prompt in [number % 100] if number else range(100):
        name, text = libraries.native(prompt)
        command += f"M 100644 inline prompts/{name}\ndata <<END\n{text}  Version {number}.\nEND\n"
    return command


def history(program: str, folder: Path, report: Report) -> None:
    report.heading(f"The history, in a repository of {COMMITS:,} commits")
    git(folder, "init", "--initial-branch", "main")
    git(folder, "fast-import", stdin="".join(map(commit, range(COMMITS))).encode())
    git(folder, "reset", "--hard")
    os.environ["CUEDECK_STATE_DIR"] = str(folder / "state")
    # Only changed cells are drawn, so each sign is text that lands on an empty part of the screen.
    signs = {"open": FRAME_END, "first commit": b"9900", "its preview": b"restoring"}
    times: dict[str, list[float]] = {name: [] for name in signs}
    with Workbench(program, folder / "prompts") as workbench:
        for _ in range(7):
            started, output = now(), b""
            os.write(workbench.terminal, b"H")
            for name, sign in signs.items():
                while sign not in output:
                    output += workbench.frame()
                times[name].append((now() - started) * 1e3)
            workbench.rest(0.5)
            workbench.press(ESCAPE)
    took = {name: statistics.median(samples) for name, samples in times.items()}
    report.figures("ms", took)
    report.at_most("until the history shows its first commit, ms", took["first commit"], 100)


def main(program: str) -> int:
    report = Report()
    for part in [one_edit, history]:
        with scratch() as folder:
            part(program, folder, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
