"""The same batch on a real Dask scheduler with two workers, all on loopback."""

import io
import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.batch import workers
from kinegait.cli import main
from kinegait.simulate import simulate

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address and the workers' processes."""
    contact = tmp_path / "scheduler.json"
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", contact]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_batch_outlives_a_worker(cluster, tmp_path):
    address, processes = cluster
    masks = simulate(size=(320, 180), fps=20, duration_s=2.4).masks
    (tmp_path / "in").mkdir()
    for number in range(10):
        np.savez_compressed(tmp_path / f"in/{number}.npz", masks)
    (tmp_path / "in/broken.npz").touch()
    expected = kinegait.extract_many(masks)[0].analysis

    def kill_one():
        wait_for(lambda: any(tmp_path.glob("out/*/angles.csv")))
        processes[0].kill()
        return len(list(tmp_path.glob("out/*/angles.csv")))

    with ThreadPoolExecutor() as pool:
        done_before = pool.submit(kill_one)
        arguments = ["extract", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "--scheduler", address]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done_before.result() < 10
    assert result.exit_code == 1
    assert pd.read_csv(tmp_path / "out/index.csv")["status"].tolist() == ["ok"] * 10 + ["failed"]
    for number in range(10):
        assert kinegait.load(tmp_path / f"out/{number}").angles.equals(expected.angles)


def test_a_worker_that_does_not_see_the_output_folder_fails(tmp_path, monkeypatch):
    def elsewhere(work, inputs, scheduler):
        (tmp_path / "out").rename(tmp_path / "hidden")
        replies = [workers._attempt(work, item) for item in inputs]
        (tmp_path / "hidden").rename(tmp_path / "out")
        yield from enumerate(replies)

    monkeypatch.setattr(workers, "_on_cluster", elsewhere)
    monkeypatch.setattr(workers, "connect", lambda _: io.StringIO())
    np.save(tmp_path / "a.npy", simulate(size=(320, 180), fps=20, duration_s=2.4).masks)
    arguments = ["extract", str(tmp_path / "a.npy"), "-o", str(tmp_path / "out"), "--scheduler", "stand-in"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 1 and "does not see" in result.stderr


def test_a_scheduler_that_does_not_answer_is_a_wrong_call(tmp_path, monkeypatch):
    monkeypatch.setattr("kinegait.batch.workers.CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = CliRunner().invoke(main, ["extract", "a.mp4", "-o", str(tmp_path), "--scheduler", address])
    assert result.exit_code == 2 and "No Dask scheduler answers" in result.stderr
