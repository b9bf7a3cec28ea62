"""How soon `caseprof attach` samples redis-server, and whether it catches a short load."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from comparisons import perf
from comparisons.measure import Bench, Figure, Ratio, at_least, at_most

LOADS = 20
LOAD_SECONDS = 0.2
IDLE_SECONDS = 1.2  # after which the kernel has switched its perf hooks off again
PIPELINE = 200
CAUGHT_SHARE = 0.8


@contextmanager
def redis(bench: Bench) -> Iterator[tuple[int, socket.socket]]:
    address = str(bench.folder / "redis.sock")
    command = ["redis-server", "--port", "0", "--unixsocket", address, "--save", ""]
    with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL) as server:
        try:
            with socket.socket(socket.AF_UNIX) as client:
                while client.connect_ex(address) != 0:
                    if server.poll() is not None:
                        raise SystemExit(f"redis-server exited with {server.returncode}")
                    time.sleep(0.01)
                yield server.pid, client
        finally:
            server.terminate()


@contextmanager
def attached(bench: Bench, pid: int) -> Iterator[float]:
    """Yields the milliseconds until `ready`."""
    start = time.perf_counter()
    with subprocess.Popen([str(bench.caseprof), "attach", str(pid)], cwd=bench.folder, text=True,
                          env={"HOME": str(bench.folder)}, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as recorder:
        try:
            if recorder.stdout and recorder.stdout.readline().startswith("ready"):
                yield 1000 * (time.perf_counter() - start)
        finally:
            recorder.terminate()
            errors = recorder.communicate()[1]
            if recorder.returncode != 0:
                raise SystemExit(f"caseprof attach exited with {recorder.returncode}:\n{errors}")


def perf_ready_ms(bench: Bench, pid: int) -> float:
    """Until perf, started with its events disabled, acknowledges that it has enabled them."""
    orders, order_entry = os.pipe()
    answer_exit, answers = os.pipe()
    os.write(order_entry, b"enable\n")
    start = time.perf_counter()
    with subprocess.Popen(["perf", "record", "-o", "perf.data", *perf.RECORD_OPTIONS, "-D", "-1", "--control",
                           f"fd:{orders},{answers}", "-p", str(pid)], cwd=bench.folder,
                          pass_fds=(orders, answers), stderr=subprocess.DEVNULL) as recorder:
        os.close(answers)
        answer = os.read(answer_exit, 16)
        elapsed = time.perf_counter() - start
        recorder.terminate()
    for descriptor in (orders, order_entry, answer_exit):
        os.close(descriptor)
    if not answer.startswith(b"ack"):
        raise SystemExit(f"perf record exited with {recorder.returncode} before it was ready")
    return 1000 * elapsed


def load(client: socket.socket) -> None:
    """Work that is mostly in user code, where everybody may sample."""
    end = time.perf_counter() + LOAD_SECONDS
    while time.perf_counter() < end:
        client.sendall(b"INCRBYFLOAT total 0\r\n" * PIPELINE)
        client.recv(len(b"$1\r\n0\r\n") * PIPELINE, socket.MSG_WAITALL)


def is_load_caught(bench: Bench, pid: int, client: socket.socket) -> bool:
    results = bench.folder / "caseprof-out"
    shutil.rmtree(results)
    with attached(bench, pid):
        load(client)
    [record] = results.glob("cases/*/case.json")
    [profile] = json.loads(record.read_text())["profiles"]
    sampled_share = 1 - profile["sampling"]["unsampled_ns"] / max(profile["total"], 1)
    return sampled_share > CAUGHT_SHARE and "incrbyfloatCommand" in record.with_name("cpu.svg").read_text()


def measure(bench: Bench) -> list[Ratio | Figure]:
    with redis(bench) as (pid, client):
        def ready_ms(idle_seconds: float = 0) -> float:
            time.sleep(idle_seconds)
            with attached(bench, pid) as milliseconds:
                return milliseconds

        ours, perfs = bench.in_turn(ready_ms, lambda: perf_ready_ms(bench, pid))
        [after_idling] = bench.in_turn(lambda: ready_ms(IDLE_SECONDS))
        caught = sum(is_load_caught(bench, pid, client) for _ in range(LOADS))
    return [Figure("attach: until `ready`", ours, "ms", at_most(50)),
            Figure("attach: until `ready`, after an idle second", after_idling, "ms", at_most(50)),
            Ratio("attach: until sampling, caseprof / perf", ours, perfs, "ms", at_most(1)),
            Figure(f"attach: short loads caught, of {LOADS}", [caught], "loads", at_least(LOADS))]
