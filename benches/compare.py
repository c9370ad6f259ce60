"""Times cuedeck beside its peers on the same 1,000 prompts, in one run. `benches/run compare` builds the peers.

Use: compare.py CUEDECK
"""

import statistics
import sys
from collections import defaultdict
from pathlib import Path

import libraries
from report import Report
from servers import NEW, OLD, Command, HttpServer, StdioServer, line, median_ms, scratch, start_ms

HERE = Path(__file__).resolve().parent
RUST_PEER = HERE.parent / "target/peers/release/peer"
TYPESCRIPT_PEER = HERE / "peers/typescript/server.js"
PROMPTS = 1000
ROUNDS = 3

# The figure, the peer, and how many times better cuedeck must be.
TARGETS = [
    ("http 2026 get/s", "rmcp", 2),
    ("http 2026 get/s", "bare", 0.4),
    ("http 2025 get/s", "rmcp", 2),
    ("http 2025 get/s", "typescript", 8),
    ("stdio get/s", "rmcp", 3),
    ("stdio get/s", "typescript", 2),
    ("stdio list ms", "rmcp", 2),
    ("start ms", "rmcp", 1.5),
    ("start ms", "typescript", 10),
    ("idle MB", "typescript", 3),
    ("peak MB", "rmcp", 0.6),
]


def warm_up_seconds(command: Command) -> int:
    """Node needs several seconds to reach its best speed."""
    return 6 if command[0] == "node" else 1


def time_stdio(command: Command) -> dict[str, float]:
    figures = {"start ms": start_ms(command, PROMPTS)}
    with StdioServer(command, PROMPTS) as server:
        figures["idle MB"] = server.megabytes("VmRSS")
        server.get_rate(warm_up_seconds(command))
        figures["stdio get/s"] = server.get_rate(1)
        requests = (line("prompts/list", {}, id) for id in range(2, 23))
        figures["stdio list ms"] = median_ms(lambda: server.call(next(requests)), 21)
        figures["peak MB"] = server.megabytes("VmHWM")
    return figures


def time_http(command: Command, revisions: list[str]) -> dict[str, float]:
    with HttpServer(command) as server:
        server.get_rate(warm_up_seconds(command), revisions[0])
        return {f"http {revision[:4]} get/s": server.get_rate(1, revision) for revision in revisions}


def run_round(cuedeck: str, library: Path) -> list[tuple[str, dict[str, float]]]:
    return [
        ("cuedeck", time_stdio([cuedeck, "serve", "--dir", library])),
        ("rmcp", time_stdio([RUST_PEER, "stdio", library])),
        ("typescript", time_stdio(["node", TYPESCRIPT_PEER, "stdio", library])),
        ("cuedeck", time_http([cuedeck, "serve", "--dir", library, "--http"], [NEW, OLD])),
        ("rmcp", time_http([RUST_PEER, "http", library], [NEW, OLD])),
        ("typescript", time_http(["node", TYPESCRIPT_PEER, "http", library], [OLD])),
        ("bare", time_http([RUST_PEER, "bare", library], [NEW])),
    ]


def main(cuedeck: str) -> int:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with scratch() as folder:
        library = libraries.write(folder / "prompts", PROMPTS)
        for _ in range(ROUNDS):
            for server, figures in run_round(cuedeck, library):
                for figure, value in figures.items():
                    samples[figure][server].append(value)

    report = Report()
    report.heading(f"Beside the peers, on {PROMPTS:,} prompts")
    for figure, row in samples.items():
        medians = {server: statistics.median(values) for server, values in row.items()}
        report.figures(figure, medians)
        for peer, target in ((peer, target) for name, peer, target in TARGETS if name == figure):
            ratio = medians["cuedeck"] / medians[peer]
            report.at_least(
                f"{figure}, times better than {peer}", ratio if figure.endswith("/s") else 1 / ratio, target
            )
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
