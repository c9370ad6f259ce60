"""Starts MCP servers, puts load on them, and checks what they answer. All traffic stays on loopback."""

import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from libraries import MARK

OLD, NEW = "2025-11-25", "2026-07-28"
Command = Sequence[str | Path]
now = time.perf_counter


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for libraries, which also holds the state of each cuedeck that is started meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CUEDECK_STATE_DIR"] = f"{folder}/state"
        yield Path(folder)


def median_ms(action: Callable[[], object], times: int) -> float:
    samples = []
    for _ in range(times):
        started = now()
        action()
        samples.append((now() - started) * 1e3)
    return statistics.median(samples)


def line(method: str, params: dict[str, Any] | None = None, id: int | str | None = None) -> bytes:
    message = {"jsonrpc": "2.0", "method": method, "params": params, "id": id}
    return json.dumps({key: value for key, value in message.items() if value is not None}).encode() + b"\n"


class Server:
    def __init__(self, command: Command) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(field + r":\s+(\d+)", status)[0]) / 1024

    def idle_percent(self, seconds: float) -> float:
        """The share of one core that it uses while nothing happens."""

        def nanoseconds() -> int:
            threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
            return sum(int(thread.read_text().split()[0]) for thread in threads)

        time.sleep(1)
        before = nanoseconds()
        time.sleep(seconds)
        return max(nanoseconds() - before, 0) / seconds / 1e7


class StdioServer(Server):
    def __init__(self, command: Command, prompts: int) -> None:
        started = now()
        super().__init__(command)
        hello = {"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}}
        self.call(line("initialize", hello, 0))
        self.send(line("notifications/initialized"))
        listed = self.call(line("prompts/list", {}, 1))
        self.start_ms = (now() - started) * 1e3
        assert len(json.loads(listed)["result"]["prompts"]) == prompts
        self.prompts, self.next_id = prompts, 10**7

    def send(self, lines: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(lines)

    def read(self) -> bytes:
        assert self.process.stdout
        chunk = os.read(self.process.stdout.fileno(), 1 << 20)
        assert chunk, "the server closed its output"
        return chunk

    def call(self, request: bytes) -> bytes:
        self.send(request)
        chunks = [self.read()]
        while not chunks[-1].endswith(b"\n"):
            chunks.append(self.read())
        return b"".join(chunks)

    def get_rate(self, seconds: float) -> float:
        """Gets a second, over all the prompts, with up to 64 in flight."""
        params = {"name": "p%04d", "arguments": {"title": "Tips %d"}}
        template = line("prompts/get", params, "ID").replace(b'"ID"', b"%d")
        started, sent, answered, replies = now(), 0, 0, []
        while answered < sent or now() - started < seconds:
            if sent - answered <= 32 and now() - started < seconds:
                ids = range(self.next_id + sent, self.next_id + answered + 64)
                self.send(b"".join(template % (id % self.prompts, id, id) for id in ids))
                sent += len(ids)
            replies.append(self.read())
            answered += replies[-1].count(b"\n")
        rate = answered / (now() - started)
        assert b"".join(replies).count(MARK) == answered, "a reply was wrong"
        self.next_id += sent
        return rate


def start_ms(command: Command, prompts: int, times: int = 5) -> float:
    """From launch to the first list."""
    samples = []
    for _ in range(times):
        with StdioServer(command, prompts) as server:
            samples.append(server.start_ms)
    return statistics.median(samples)


class HttpServer(Server):
    """The port is the command's last word. The server gets the first core, and wrk the second."""

    def __init__(self, command: Command) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = probe.getsockname()
        self.url = f"http://127.0.0.1:{self.address[1]}/mcp"
        super().__init__(["taskset", "-c", "0", *command, str(self.address[1])])
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(self.address) == 0:
                    return
            time.sleep(0.05)
        raise RuntimeError(f"{command} ended before it listened")

    def get_rate(self, seconds: int, revision: str, *secret: str) -> float:
        """Gets a second, over 1,000 prompts, on 32 connections."""
        script = Path(__file__).with_name("get.lua")
        load: Command = ["wrk", "-t1", "-c32", f"-d{seconds}s", "-s", script, self.url, "--", revision, *secret]
        report = subprocess.run(["taskset", "-c", "1", *load], capture_output=True, text=True, check=True).stdout
        assert "bad=0" in report and "Socket errors" not in report, report
        return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])
