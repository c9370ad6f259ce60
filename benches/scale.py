"""Times what a person feels of the server and the commands, on small and large libraries.

Use: scale.py CUEDECK [PART]..., where a part is one of the names in PARTS.
"""

import itertools
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import libraries
from issuer import Issuer
from report import Report
from servers import NEW, OLD, Command, HttpServer, StdioServer, line, median_ms, now, scratch, start_ms

SIZES = [100, 1000, 10_000]
# Ten times the input may take this many times as long and still be linear: caches hold less of it.
LINEAR = 15
FLAT = 1.5


def by_size(values: dict[int, float]) -> dict[str, float]:
    return {f"{size:,}:": value for size, value in values.items()}


def saves(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("Starting, saving and idling, by number of prompts")
    starts, served, idle = {}, {}, {}
    for size in SIZES:
        library = libraries.write(folder / str(size), size)
        command: Command = [cuedeck, "serve", "--dir", library]
        starts[size] = start_ms(command, size)
        with StdioServer(command, size) as server:
            idle[size] = server.idle_percent(3)
            served[size] = statistics.median(save_ms(server, library, turn) for turn in range(11))
    with HttpServer([*command, "--http"]) as http:
        idle_http = http.idle_percent(3)
    report.figures("start to first list, ms", by_size(starts))
    report.figures("a save until served, ms", by_size(served))
    report.at_most("a save at 10,000 prompts, as a share of the start", served[10_000] / starts[10_000], 0.25)
    report.figures("idle, % of a core", by_size(idle) | {"HTTP at 10,000:": idle_http})
    report.at_most("an idle server, % of a core", max(*idle.values(), idle_http), 0.5)


def save_ms(server: StdioServer, library: Path, turn: int) -> float:
    """Another program saves one prompt by rename, as editors do."""
    name, text = libraries.native(turn)
    request = line("prompts/get", {"name": f"p{turn:04}", "arguments": {"title": "Tips"}}, 2)
    draft = library.parent / "draft"
    draft.write_text(text + "  Saved.\n")
    time.sleep(0.3)
    started = now()
    draft.rename(library / name)
    while b"Saved." not in server.call(request):
        time.sleep(0.0005)
    return (now() - started) * 1e3


def skills(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("1,000 skills, alone and with 10,000 other files")
    cases = {"SKILL.md alone": (0, 0), "files of 1 KB": (10, 1 << 10), "files of 1 MB": (10, 1 << 20)}
    starts, memory = {}, {}
    for name, (files, size) in cases.items():
        command: Command = [cuedeck, "serve", "--dir", libraries.write_skills(folder / name, 1000, files, size)]
        starts[name] = start_ms(command, 1000)
        with StdioServer(command, 1000) as server:
            server.idle_percent(2)
            memory[name] = server.megabytes("VmRSS")
    report.figures("start to first list, ms", starts)
    report.at_most("the start with files, times without", max(starts.values()) / starts["SKILL.md alone"], 2)
    report.figures("idle memory, MB", memory)
    report.at_most("idle memory, large files times small", memory["files of 1 MB"] / memory["files of 1 KB"], 1.2)


def credentials(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("Credentials, over HTTP on one core")
    library, issuer = libraries.write(folder / "prompts", 1000), Issuer(folder)
    add_key: Command = [cuedeck, "key", "add", "bench", "--as", "admin", "--dir", library]
    key = subprocess.check_output(add_key, stderr=subprocess.DEVNULL)
    with HttpServer([cuedeck, "serve", "--dir", library, "--oauth-issuer", issuer.url, "--http"]) as server:
        secrets = {"anonymous": [], "key": [key.decode().strip()], "token": [issuer.token(server.url)]}
        server.get_rate(1, NEW)
        rounds = [{name: server.get_rate(1, NEW, *secret) for name, secret in secrets.items()} for _ in range(7)]
    rates = {name: statistics.median(rates[name] for rates in rounds) for name in secrets}
    report.figures("get/s", rates)
    for name in ["key", "token"]:
        report.at_least(f"get with a {name}, as a share of anonymous", rates[name] / rates["anonymous"], 0.85)


def objects(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("Content, by number of objects")
    completion = {"ref": {"type": "ref/prompt", "name": "pick"}, "argument": {"name": "post", "value": "777"}}
    cases = {
        "get one object": (line("prompts/get", {"name": "one"}, 2), FLAT),
        "get with a choice": (line("prompts/get", {"name": "pick", "arguments": {"post": "o009777"}}, 2), FLAT),
        "get with a full scan": (line("prompts/get", {"name": "scan"}, 2), LINEAR),
        "completion": (line("completion/complete", completion, 2), LINEAR),
    }
    times: dict[str, dict[int, float]] = {name: {} for name in cases}
    starts = {}
    for size in [10_000, 100_000]:
        with StdioServer(
            [cuedeck, "serve", "--dir", libraries.write_collection(folder / str(size), size)], 3
        ) as server:
            starts[size] = server.start_ms
            for name, (request, growth) in cases.items():
                assert b"777" in server.call(request) or b"o000007 " in server.call(request), name
                times[name][size] = median_ms(partial(server.call, request), 2001 if growth == FLAT else 21)
    report.figures("start to first list, ms", by_size(starts))
    for name, (_, growth) in cases.items():
        report.figures(f"{name}, ms", by_size(times[name]))
        report.at_most(f"{name}, growth for ten times the objects", times[name][100_000] / times[name][10_000], growth)


def asker(server: HttpServer, name: str, expected: bytes) -> Callable[[], None]:
    """Gets a prompt over one connection, each time that it is called."""
    connection = socket.create_connection(server.address)
    body = line("prompts/get", {"name": name, "arguments": {"title": "Tips"}}, 1)
    headers = f"host: localhost\r\nmcp-protocol-version: {OLD}\r\ncontent-length: {len(body)}\r\n"
    types = "content-type: application/json\r\naccept: application/json, text/event-stream\r\n"
    request = f"POST /mcp HTTP/1.1\r\n{headers}{types}\r\n".encode() + body

    def ask() -> None:
        connection.sendall(request)
        reply = connection.recv(1 << 16)
        assert expected in reply, reply

    return ask


def latencies(server: HttpServer) -> list[float]:
    """Of a caller that asks about every millisecond, in milliseconds."""
    ask, samples = asker(server, "p0001", libraries.MARK), []
    for _ in range(1000):
        time.sleep(0.001)
        samples.append(median_ms(ask, 1))
    return samples


def latencies_beside_slow_renders(server: HttpServer) -> list[float]:
    ask, done = asker(server, "endless", b"limit"), threading.Event()

    def keep_asking() -> None:
        while not done.is_set():
            ask()

    ask()
    thread = threading.Thread(target=keep_asking)
    thread.start()
    try:
        return latencies(server)
    finally:
        done.set()
        thread.join()


def slow_render(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("Other callers while renders run to their limit, over HTTP on one core")
    library = libraries.write(folder / "prompts", 1000)
    loops = "{% for a in range(9000) %}{% for b in range(9000) %}{% endfor %}{% endfor %}"
    (library / "endless.yaml").write_text(f"access: public\nbody: '{loops}'\n")
    usual, beside = [], []
    with HttpServer([cuedeck, "serve", "--dir", library, "--http"]) as server:
        for _ in range(5):
            usual += latencies(server)
            beside += latencies_beside_slow_renders(server)
    p99 = {name: statistics.quantiles(samples, n=100)[-1] for name, samples in [("usual", usual), ("beside", beside)]}
    report.figures("p99, ms", p99)
    report.at_most("p99 beside a slow render, times the usual", p99["beside"] / p99["usual"], 2)


def commands(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("Commands, in ms, by format and number of prompts")
    kinds = [libraries.native, libraries.twig, libraries.markdown, libraries.drupal]
    folders = {
        (kind, size): libraries.write(folder / f"{kind.__name__}-{size}", size, kind)
        for kind, size in itertools.product(kinds, SIZES)
    }
    out = folder / "out"
    words: dict[str, Command] = {"check": [], "list": [], "export": ["--to", "native", "--out", out]}

    def run_ms(command: str, library: Path) -> float:
        shutil.rmtree(out, ignore_errors=True)
        line: Command = [cuedeck, command, "--dir", library, *words[command]]
        return median_ms(lambda: subprocess.run(line, capture_output=True, check=True), 1)

    for command in words:
        times = {key: statistics.median(run_ms(command, library) for _ in range(5)) for key, library in folders.items()}
        for kind in kinds:
            report.figures(f"{command}, {kind.__name__}", by_size({size: times[kind, size] for size in SIZES}))
        growth = max(times[kind, 10_000] / times[kind, 1000] for kind in kinds)
        report.at_most(f"{command}, worst growth for ten times the prompts", growth, LINEAR)
        slowest = max(times[kind, 10_000] for kind in kinds)
        report.at_most(f"{command}, the slowest format, times native", slowest / times[libraries.native, 10_000], 2)


def twig(cuedeck: str, folder: Path, report: Report) -> None:
    report.heading("Twig beside its Jinja twin, in ms for one get over stdio")
    loop = (
        "{% for row in range(1, 4000) %}{% if row % 3 == 0 and args.title %}"
        "{{ loop.index }}: {{ args.title | upper }} {{ [row, 'x'] | join('-') ~ '.' }}{% endif %}{% endfor %}"
    )
    bodies = {"usual": (libraries.body(0, libraries.TEMPLATE_PARTS), 5001), "loop": (loop, 101)}
    (library := folder / "prompts").mkdir()
    for (name, (body, _)), syntax in itertools.product(bodies.items(), ["jinja", "twig"]):
        text = f"syntax: {syntax}\n{libraries.argument_list('name')}body: |\n  " + body.replace("\n", "\n  ")
        (library / f"{name}_{syntax}.yaml").write_text(text)
    with StdioServer([cuedeck, "serve", "--dir", library], 4) as server:
        for name, (_, times) in bodies.items():
            requests = {
                syntax: line("prompts/get", {"name": f"{name}_{syntax}", "arguments": {"title": "Tips"}}, 2)
                for syntax in ["jinja", "twig"]
            }
            assert server.call(requests["jinja"]) == server.call(requests["twig"]), "they are not twins"
            assert b"messages" in server.call(requests["twig"])
            took = {syntax: median_ms(partial(server.call, request), times) for syntax, request in requests.items()}
            report.figures(f"the {name} body", took)
            report.at_most(f"the {name} body in Twig, times Jinja", took["twig"] / took["jinja"], 2)


PARTS = {part.__name__: part for part in [saves, skills, credentials, objects, slow_render, commands, twig]}


def main(cuedeck: str, *parts: str) -> int:
    report = Report()
    for part in parts or PARTS:
        with scratch() as folder:
            PARTS[part](cuedeck, folder, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
