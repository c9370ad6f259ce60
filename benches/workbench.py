"""Times the workbench on a real pseudo-terminal: launch, key to painted frame, and idling.

Usage: workbench.py CUEDECK
"""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path

import libraries
from report import Report
from servers import Server, now, scratch, start_ms

ROWS, COLUMNS = 50, 200
FRAME_MS = 1000 / 60
KEYS, LONE_KEYS = 300, 11
# A quick typist's pace. Whatever a key sets going in the background competes with the next ones.
PACE = 0.02
# With no frame for this many seconds, nothing more is on its way.
SETTLING = 0.2
# Each frame is one synchronized update.
FRAME_END = b"\x1b[?2026l"
CURSOR = re.compile(rb"\x1b\[\?25h\x1b\[(\d+;\d+)H" + re.escape(FRAME_END) + b"$")
ESCAPE, BACKSPACE = "\x1b", "\x7f"
TYPING = "the quick brown fox "


class Workbench(Server):
    def __init__(self, program: str, library: Path) -> None:
        self.terminal, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self.tail = b""
        started = now()
        command = [program, "--dir", str(library)]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
        os.close(theirs)
        assert b"Prompts" in self.frame()
        self.first_frame_ms = (now() - started) * 1e3
        self.rest(0.3)

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        os.close(self.terminal)

    def read(self) -> bytes:
        output = os.read(self.terminal, 1 << 16)
        self.tail = (self.tail + output)[-64:]
        return output

    @property
    def cursor(self) -> bytes | None:
        """Where the last frame left the cursor, if it shows."""
        found = CURSOR.search(self.tail)
        return found[1] if found else None

    def frame(self) -> bytes:
        output = b""
        while not output.endswith(FRAME_END):
            assert select.select([self.terminal], [], [], 10)[0], "no frame came"
            output += self.read()
        return output

    def rest(self, quiet: float) -> tuple[int, float]:
        """Reads until nothing has come for `quiet` seconds. Gives the bytes read, and when the last came."""
        count, last = 0, now()
        while select.select([self.terminal], [], [], quiet)[0]:
            count, last = count + len(self.read()), now()
        return count, last

    def wait_for_check(self) -> None:
        """The library is checked once in the background after the launch, on a thread called "job"."""
        tasks = Path(f"/proc/{self.process.pid}/task")
        while subprocess.run(["grep", "-qsx", "job", *tasks.glob("*/comm")], check=False).returncode == 0:
            self.rest(SETTLING)
        self.rest(SETTLING)

    def press(self, keys: Iterable[str]) -> None:
        for key in keys:
            os.write(self.terminal, key.encode())
            self.rest(0.1)

    def answer(self, key: str) -> float:
        """Milliseconds from a key to its own frame. Where a cursor shows, that is the first in which it has moved."""
        started, before = now(), self.cursor
        os.write(self.terminal, key.encode())
        self.frame()
        while before and self.cursor == before:
            self.frame()
        return (now() - started) * 1e3

    def time_keys(self, keys: Iterable[str]) -> dict[str, float]:
        """Times keys at a typist's pace, and then lone keys until the preview or the matches have followed."""
        painted, settled, endless = [], [], cycle(keys)
        for key in islice(endless, KEYS):
            painted.append(self.answer(key))
            self.rest(PACE)
        self.rest(SETTLING)
        for key in islice(endless, LONE_KEYS):
            started = now()
            self.answer(key)
            settled.append((self.rest(SETTLING)[1] - started) * 1e3)
        p99 = statistics.quantiles(painted, n=100)[98]
        return {"p99": p99, "median": statistics.median(painted), "median to settle": statistics.median(settled)}


def moving(workbench: Workbench) -> dict[str, float]:
    return workbench.time_keys("j" * 75 + "k" * 75)


def filtering(workbench: Workbench) -> dict[str, float]:
    workbench.press("/")
    figures = workbench.time_keys("desk 42" + BACKSPACE * 7 + "p007" + BACKSPACE * 4)
    workbench.press(ESCAPE)
    return figures


def sorting(workbench: Workbench) -> dict[str, float]:
    figures = workbench.time_keys(",")
    workbench.press([ESCAPE])
    return figures


def typing(workbench: Workbench, first: Iterable[str] = ()) -> dict[str, float]:
    workbench.press(["e", *first])
    assert workbench.cursor, "the editor did not open"
    return workbench.time_keys(TYPING)


def by_size(program: str, folder: Path, report: Report) -> None:
    actions: list[Callable[[Workbench], dict[str, float]]] = [moving, filtering, sorting, typing]
    painted: dict[tuple[str, int], float] = {}
    for count in (100, 1000, 10000):
        report.heading(f"The workbench with {count:,} prompts, at {COLUMNS}x{ROWS}")
        library = libraries.write(folder / str(count), count)
        os.environ["CUEDECK_STATE_DIR"] = str(folder / f"state{count}")
        listed = start_ms([program, "serve", "--dir", library], count)
        launches = []
        for _ in range(5):
            with Workbench(program, library) as workbench:
                launches.append(workbench.first_frame_ms)
        report.figures("launch, ms", {"first frame": statistics.median(launches), "first list over stdio": listed})
        report.at_most("first frame less first list, ms", statistics.median(launches) - listed, 20)
        with Workbench(program, library) as workbench:
            workbench.wait_for_check()
            report.at_most("idle, % of a core", workbench.idle_percent(3), 0.5)
            report.at_most("idle, bytes drawn", workbench.rest(0)[0], 0)
            for action in actions:
                name = action.__name__
                figures = action(workbench)
                painted[name, count] = figures["p99"]
                report.figures(f"{name}, ms", figures)
                report.at_most(f"{name} at {count:,}, p99 ms", painted[name, count], FRAME_MS)
    # Sorting is the one action that has to look at every row before its frame.
    for name in (action.__name__ for action in actions if action is not sorting):
        report.at_most(f"{name}, 10,000 prompts against 100", painted[name, 10000] / painted[name, 100], 2)


def large_bodies(program: str, folder: Path, report: Report) -> None:
    report.heading("Typing at the end of a 300 KB body")
    text = libraries.body(0, libraries.TEMPLATE_PARTS)
    text *= 300_000 // len(text) + 1
    for name, body in {"many lines": text, "one line": text.replace("\n", " ")}.items():
        library = folder / name
        library.mkdir()
        lines = "".join(f"  {line}\n" for line in body.splitlines())
        (library / "large.yaml").write_text(f"description: Large.\n{libraries.argument_list('name')}body: |\n{lines}")
        os.environ["CUEDECK_STATE_DIR"] = str(folder / f"state {name}")
        with Workbench(program, library) as workbench:
            figures = typing(workbench, ["\x1b[1;5F", "\x1b[D"])
        report.figures(f"{name}, ms", figures)
        report.at_most(f"typing in {name}, p99 ms", figures["p99"], FRAME_MS)


def main() -> int:
    report = Report()
    with scratch() as folder:
        large_bodies(sys.argv[1], folder, report)
        by_size(sys.argv[1], folder, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
