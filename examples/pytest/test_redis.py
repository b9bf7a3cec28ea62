"""A flame graph of redis-server for each test: pytest --caseprof examples/pytest"""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from pytest_caseprof import Caseprof


def server_command(address: Path) -> list[str]:
    return ["redis-server", "--port", "0", "--unixsocket", str(address), "--save", "",
            "--dir", str(address.parent)]


def wait_until_listening(address: Path) -> None:
    for _ in range(3000):
        with socket.socket(socket.AF_UNIX) as client:
            if client.connect_ex(str(address)) == 0:
                return
        time.sleep(0.01)
    pytest.fail(f"redis-server does not listen on {address}")


def ask(address: Path, *words: str) -> str:
    return subprocess.check_output(["redis-cli", "-s", address, *words], text=True).strip()


def load(address: Path, requests: int, *words: str) -> None:
    options = ["-q", "-P", "50", "-c", "4", "-n", str(requests)]
    subprocess.run(["redis-benchmark", "-s", str(address), *options, *words], check=True)


@pytest.fixture
def address() -> Iterator[Path]:
    # Not tmp_path, which can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "redis.sock")


@pytest.fixture
def server(address: Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(server_command(address)) as process:
        try:
            wait_until_listening(address)
            yield process
        finally:
            process.terminate()


def test_push_to_a_running_server(server: subprocess.Popen[bytes], address: Path, caseprof: Caseprof) -> None:
    with caseprof.attach(server):
        load(address, 200_000, "lpush", "queue", "job")
    assert int(ask(address, "llen", "queue")) >= 200_000


def test_count_on_a_launched_server(address: Path, caseprof: Caseprof) -> None:
    caseprof.launch(server_command(address))
    wait_until_listening(address)
    load(address, 200_000, "incr", "visits")
    assert int(ask(address, "get", "visits")) >= 200_000
