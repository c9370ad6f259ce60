"""Times `cuedeck eval` beside promptfoo on one instant mock, and the workbench's first token.

Usage: evals.py CUEDECK, with `promptfoo` on PATH. benches/run gives both a network with only loopback.
"""

import json
import os
import queue
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from report import Report
from servers import Command, now, scratch
from workbench import FRAME_MS, Workbench

JOBS, ROUNDS, TOKENS = "8", 5, 21
# A prompt with this text is answered only when the benchmark puts a token in `HELD_TOKENS`.
HOLD = "Hold the answer."
HELD_TOKENS: queue.Queue[str] = queue.Queue()


class Mock(BaseHTTPRequestHandler):
    """OpenAI's chat API. It answers with the prompt, streamed or whole as the request asks."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # With a buffer, the headers and the body leave in one write.
    wbufsize = -1

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = request["messages"][-1]["content"]
        message = {"role": "assistant", "content": HELD_TOKENS.get() if prompt == HOLD else prompt}
        choice = {"index": 0, "delta" if request.get("stream") else "message": message, "finish_reason": "stop"}
        reply = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 5, "completion_tokens": 5}})
        body = f"data: {reply}\n\ndata: [DONE]\n\n" if request.get("stream") else reply
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if request.get("stream") else "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


class MockServer(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def mock_url() -> Iterator[str]:
    with MockServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def measure(command: Command, passed: str) -> dict[str, float]:
    """The median time and peak memory of a run whose output has `passed`, after one run to warm up."""
    seconds, megabytes = [], []
    for _ in range(ROUNDS + 1):
        started = now()
        run = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True, check=False)
        seconds.append(now() - started)
        assert run.returncode == 0 and passed in run.stdout, run.stdout + run.stderr
        megabytes.append(int(run.stderr.split()[-1]) / 1024)
    return {"ms": statistics.median(seconds[1:]) * 1e3, "MB": statistics.median(megabytes[1:])}


def compare(program: str, folder: Path, url: str, count: int, report: Report) -> None:
    report.heading(f"eval of {count} cases, {JOBS} at a time, with no cache")
    topics = [f"topic {number}" for number in range(count)]
    prompt = {
        "arguments": [{"name": "topic"}],
        "body": "Write about {{ args.topic }}.",
        "examples": [{"args": {"topic": topic}, "answer": {"contains": [topic]}} for topic in topics],
    }
    config = {
        "prompts": ["Write about {{ topic }}."],
        "providers": [{"id": "openai:chat:mock", "config": {"apiBaseUrl": url, "apiKey": "made-up"}}],
        "tests": [{"vars": {"topic": topic}, "assert": [{"type": "contains", "value": topic}]} for topic in topics],
    }
    library = write(folder / f"library{count}/write.json", json.dumps(prompt)).parent
    config_file = write(folder / f"promptfoo{count}.json", json.dumps(config))
    flags, passed = ["eval", "--no-cache", "-j", JOBS], f"{count} passed"
    ours = measure([program, *flags, "--dir", library], passed)
    theirs = measure(["promptfoo", *flags, "--no-write", "--config", config_file], passed)
    report.figures("cuedeck", ours)
    report.figures("promptfoo", theirs)
    report.at_least(f"times faster on {count}", theirs["ms"] / ours["ms"], 20)
    report.at_least(f"times less memory on {count}", theirs["MB"] / ours["MB"], 5)


def first_token(program: str, folder: Path, report: Report) -> None:
    report.heading("From the model's first token to the workbench's frame")
    library = write(folder / "held/hold.json", json.dumps({"body": HOLD})).parent
    delays = []
    with Workbench(program, library) as workbench:
        for _ in range(TOKENS):
            workbench.press("R")
            started = now()
            HELD_TOKENS.put("§§§")
            while "§§§".encode() not in workbench.frame():
                pass
            delays.append((now() - started) * 1e3)
    report.figures("first token, ms", {"median": statistics.median(delays), "slowest": max(delays)})
    report.at_most("slowest first token, ms", max(delays), FRAME_MS)


def main() -> int:
    report = Report()
    with scratch() as folder, mock_url() as url:
        write(folder / "cuedeck/models.toml", f'[models.mock]\napi = "openai"\nurl = "{url}"\nmodel = "mock"\n')
        os.environ.update(XDG_CONFIG_HOME=str(folder), CUEDECK_MODEL="mock", PROMPTFOO_CONFIG_DIR=f"{folder}/promptfoo")
        os.environ.update(PROMPTFOO_DISABLE_TELEMETRY="1", PROMPTFOO_DISABLE_UPDATE="1", NO_PROXY="127.0.0.1")
        for count in (1, 200):
            compare(sys.argv[1], folder, url, count, report)
        first_token(sys.argv[1], folder, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
