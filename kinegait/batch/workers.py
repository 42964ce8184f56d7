"""Where the work runs: in this process, in one process per core, or on a Dask cluster."""

import logging
import queue
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing, suppress
from typing import Any

import cv2
from joblib.externals import loky
from tqdm import tqdm

from kinegait.batch.outcome import Outcome
from kinegait.errors import InputError, KinegaitError
from kinegait.sources import Input

Work = Callable[[Input], Any]
Reply = tuple[Any, str | None]  # a value, or the reason for having none
Replies = Generator[tuple[int, Reply], None, None]  # by the input's place, as they come

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
# Starting a worker takes longer than a walk, so an idle one waits this long for the next batch.
LINGER_S = 20
# A worker may be killed for a reason that has nothing to do with its input.
ATTEMPTS = 2
DIED = "The process working on it died repeatedly. It may have run out of memory: try fewer jobs."
CONNECT_TIMEOUT_S = 10

_idle: queue.LifoQueue[loky.ProcessPoolExecutor] = queue.LifoQueue()


def run(
    work: Work, inputs: Sequence[Input], jobs: int | None, scheduler: str | None, progress: bool
) -> Iterator[tuple[int, Outcome]]:
    """Each input's place and outcome, in the order in which they finish."""
    jobs = min(count_jobs(jobs), len(inputs))
    if scheduler and inputs:
        replies = _on_cluster(work, inputs, scheduler)
    elif jobs > 1:
        replies = _on_cores(work, inputs, jobs)
    else:
        replies = ((place, _attempt(work, item)) for place, item in enumerate(inputs))
    hidden = None if progress and len(inputs) > 1 else True  # None: unless there is a terminal
    with closing(replies):
        for place, reply in tqdm(replies, total=len(inputs), unit="input", disable=hidden, leave=False):
            yield place, Outcome(inputs[place], *reply)


def count_jobs(jobs: int | None) -> int:
    if jobs is None or jobs == -1:
        return int(loky.cpu_count())
    if jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    return jobs


def _attempt(work: Work, item: Input) -> Reply:
    try:
        return work(item), None
    except KinegaitError as error:
        return None, str(error)
    except MemoryError:
        return None, "There is not enough memory for it. Try fewer jobs, or cut it into parts."
    except Exception as error:  # a fault of ours must not cost the rest of the batch
        return None, f"kinegait failed unexpectedly ({type(error).__name__}: {error}). Please report this."


def _attempt_in_worker(item: Input, work: Work, speaks: bool) -> Reply:
    cv2.setNumThreads(1)
    logging.getLogger("kinegait.compiled").disabled = not speaks
    return _attempt(work, item)


def _on_cores(work: Work, inputs: Sequence[Input], jobs: int) -> Replies:
    """Each worker is a pool of its own, so that a death takes no other's work with it and has one suspect."""
    waiting = [(place, 1) for place in reversed(range(len(inputs)))]
    running: dict[Future[Reply], tuple[loky.ProcessPoolExecutor, int, int]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                place, attempt = waiting.pop()
                worker, future = _submit(inputs[place], work, place == 0)
                running[future] = worker, place, attempt
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, place, attempt = running.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    _idle.put(worker)
                    yield place, future.result()
                elif attempt < ATTEMPTS:
                    waiting.append((place, attempt + 1))
                else:
                    yield place, (None, DIED)
    finally:
        for worker, _, _ in running.values():
            worker.shutdown(kill_workers=True)


def _submit(*arguments: Any) -> tuple[loky.ProcessPoolExecutor, Future[Reply]]:
    while True:
        try:
            worker = _idle.get_nowait()
        except queue.Empty:
            # Ctrl-C reaches the workers too, but stopping them is for this process to do.
            ignore_interrupt = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
            worker = loky.ProcessPoolExecutor(1, timeout=LINGER_S, env=ONE_THREAD, **ignore_interrupt)
        with suppress(BrokenExecutor):  # it died while idle
            return worker, worker.submit(_attempt_in_worker, *arguments)


def _on_cluster(work: Work, inputs: Sequence[Input], scheduler: str) -> Replies:
    """Dask itself hands a dead worker's inputs to the others."""
    with connect(scheduler) as client:
        from distributed import KilledWorker, as_completed

        futures = client.map(_attempt_in_worker, inputs, work=work, speaks=False, pure=False)
        places = {future.key: place for place, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield places[future.key], future.result()
            except KilledWorker:
                yield places[future.key], (None, DIED)
            except (CancelledError, OSError):
                yield places[future.key], (None, "The scheduler was lost. Run the command again to resume.")
            future.release()


def connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        return Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Give the address that `dask scheduler` printed."
        ) from error
