"""Times the workbench on a real pseudo-terminal: launch, key to painted frame, and idling.

Usage: workbench.py CUEDECK
"""

import fcntl
import os
import pty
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
KEYS = 300
# A quick typist's pace. Whatever a key sets going in the background competes with the next ones.
PACE = 0.02
# Each frame is one synchronized update.
FRAME_END = b"\x1b[?2026l"
ESCAPE, BACKSPACE = "\x1b", "\x7f"
TYPING = "the quick brown fox "


class Workbench(Server):
    def __init__(self, program: str, library: Path) -> None:
        self.terminal, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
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

    def frame(self) -> bytes:
        output = b""
        while FRAME_END not in output:
            assert select.select([self.terminal], [], [], 10)[0], "no frame came"
            output += os.read(self.terminal, 1 << 16)
        return output

    def rest(self, quiet: float) -> tuple[int, float]:
        """Reads until nothing has come for `quiet` seconds. Gives the bytes read, and when the last came."""
        count, last = 0, now()
        while select.select([self.terminal], [], [], quiet)[0]:
            count, last = count + len(os.read(self.terminal, 1 << 16)), now()
        return count, last

    def press(self, keys: Iterable[str]) -> None:
        for key in keys:
            os.write(self.terminal, key.encode())
            self.rest(0.1)

    def time_keys(self, keys: Iterable[str]) -> tuple[float, float]:
        """The 99th percentile from a key to its frame, and to the last frame, which has the preview or the matches."""
        painted, settled = [], []
        for key in islice(cycle(keys), KEYS):
            started = now()
            os.write(self.terminal, key.encode())
            self.frame()
            painted.append((now() - started) * 1e3)
            settled.append((self.rest(PACE)[1] - started) * 1e3)
        return statistics.quantiles(painted, n=100)[98], statistics.quantiles(settled, n=100)[98]


def moving(workbench: Workbench) -> tuple[float, float]:
    return workbench.time_keys("j" * 75 + "k" * 75)


def filtering(workbench: Workbench) -> tuple[float, float]:
    workbench.press("/")
    figures = workbench.time_keys("desk 42" + BACKSPACE * 7 + "p007" + BACKSPACE * 4)
    workbench.press(ESCAPE)
    return figures


def typing(workbench: Workbench, first: Iterable[str] = ()) -> tuple[float, float]:
    workbench.press(["e", *first])
    return workbench.time_keys(TYPING)


def by_size(program: str, folder: Path, report: Report) -> None:
    actions: list[Callable[[Workbench], tuple[float, float]]] = [moving, filtering, typing]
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
            report.at_most("idle, % of a core", workbench.idle_percent(3), 0.5)
            report.at_most("idle, bytes drawn", workbench.rest(0)[0], 0)
            for action in actions:
                name = action.__name__
                painted[name, count], settled = action(workbench)
                report.figures(f"{name}, p99 ms", {"painted": painted[name, count], "settled": settled})
                report.at_most(f"{name} at {count:,}, p99 ms", painted[name, count], FRAME_MS)
    for name in (action.__name__ for action in actions):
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
            painted, settled = typing(workbench, ["\x1b[1;5F", "\x1b[D"])
        report.figures(f"{name}, p99 ms", {"painted": painted, "settled": settled})
        report.at_most(f"typing in {name}, p99 ms", painted, FRAME_MS)


def main() -> int:
    report = Report()
    with scratch() as folder:
        large_bodies(sys.argv[1], folder, report)
        by_size(sys.argv[1], folder, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
