"""Where the work runs: in this process, in one process per core, or on a Dask cluster.

joblib and tqdm are imported where they are used, which a single input never reaches.
"""

import gc
import logging
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing, suppress
from functools import cache
from typing import Any

import cv2

from kinegait import memory
from kinegait.batch.outcome import Outcome
from kinegait.errors import InputError, KinegaitError
from kinegait.sources import Input

Worker = Any  # a loky executor with one process
Work = Callable[[Input], Any]
Reply = dict[str, Any]  # the fields of an Outcome but its input, which may be a large array
Replies = Generator[tuple[int, Reply], None, None]  # by the input's position, as they come

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
# Starting a worker takes longer than a walk, so an idle one waits this long for the next batch.
LINGER_S = 20
# A worker may be killed for a reason that has nothing to do with its input.
ATTEMPTS = 2
DIED = "The process working on it died repeatedly. It may have run out of memory: try fewer jobs."
CONNECT_TIMEOUT_S = 10

_idle: queue.LifoQueue[Worker] = queue.LifoQueue()


def run(
    work: Work, inputs: Sequence[Input], jobs: int | None, scheduler: str | None, progress: bool
) -> list[Outcome]:
    """What `work` gives for each input, or why it fails, in the inputs' order."""
    outcomes = dict(as_finished(work, inputs, jobs, scheduler, progress))
    return [outcomes[position] for position in range(len(inputs))]


def as_finished(
    work: Work, inputs: Sequence[Input], jobs: int | None, scheduler: str | None, progress: bool
) -> Generator[tuple[int, Outcome], None, None]:
    """Each input's position and outcome, in the order in which they finish."""
    several = len(inputs) > 1
    jobs = min(count_jobs(jobs), len(inputs)) if several else 1
    if scheduler and inputs:
        replies = _on_cluster(work, inputs, scheduler)
    elif jobs > 1:
        replies = _on_cores(work, inputs, jobs)
    else:
        replies = ((position, _attempt(work, item)) for position, item in enumerate(inputs))
    with closing(replies):
        for position, reply in _with_bar(replies, len(inputs)) if progress and several else replies:
            yield position, Outcome(inputs[position], **reply)


def _with_bar(replies: Replies, total: int) -> Iterable[tuple[int, Reply]]:
    from tqdm import tqdm

    return tqdm(replies, total=total, unit="input", disable=None, leave=False)  # None: only on a terminal


def count_jobs(jobs: int | None) -> int:
    """As in joblib and scikit-learn: None is one, -1 is one per core, -2 all but one."""
    import joblib

    if jobs == 0:
        raise InputError("jobs is 0. Give 1 or more, or -1 to use every core.")
    # A member of a multiprocessing.Pool may have no children.
    return 1 if multiprocessing.current_process().daemon else int(joblib.effective_n_jobs(jobs))


def _failure(cause: str, reason: str) -> Reply:
    return {"cause": cause, "reason": reason}


def _attempt(work: Work, item: Input) -> Reply:
    try:
        return {"value": work(item)}
    except KinegaitError as error:
        return _failure(error.cause, str(error))
    except MemoryError:
        return _failure(
            "no_memory", "There is not enough memory for it. Try fewer jobs, or cut it into parts."
        )
    except Exception as error:  # a fault of ours must not cost the rest of the batch
        what = f"{type(error).__name__}: {error}"
        return _failure("unexpected", f"kinegait failed unexpectedly ({what}). Please report this.")


def _attempt_in_worker(item: Input, work: Work, verbose: bool) -> Reply:
    cv2.setNumThreads(1)
    logging.getLogger("kinegait.compiled").disabled = not verbose
    return _attempt(work, item)


def _attempt_on_core(*arguments: Any) -> Reply:
    reply = _attempt_in_worker(*arguments)
    _freeze_libraries()
    return reply


@cache
def _freeze_libraries() -> None:
    """loky collects garbage every second. Among the libraries' objects that takes a tenth of one."""
    gc.collect()
    gc.freeze()


def _on_cores(work: Work, inputs: Sequence[Input], jobs: int) -> Replies:
    """Each worker is a pool of its own, so that a death takes no other's work with it and has one suspect."""
    waiting = [(position, 1) for position in reversed(range(len(inputs)))]
    running: dict[Future[Reply], tuple[Worker, int, int]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                position, attempt = waiting.pop()
                worker, future = _submit(inputs[position], work, position == 0)
                running[future] = worker, position, attempt
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, position, attempt = running.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    _idle.put(worker)
                    yield position, future.result()
                elif attempt < ATTEMPTS:
                    waiting.append((position, attempt + 1))
                else:
                    yield position, _failure("worker_died", DIED)
    finally:
        for worker, _, _ in running.values():
            worker.shutdown(kill_workers=True)


def _submit(*arguments: Any) -> tuple[Worker, Future[Reply]]:
    from joblib.externals import loky

    while True:
        try:
            worker = _idle.get_nowait()
        except queue.Empty:
            worker = loky.ProcessPoolExecutor(
                1, timeout=LINGER_S, env=ONE_THREAD, initializer=_start_worker, initargs=_lifeline()[:1]
            )
        with suppress(BrokenExecutor):  # it died while idle
            return worker, worker.submit(_attempt_on_core, *arguments)


@cache
def _lifeline() -> tuple[Any, Any]:
    """A silent pipe, which its readers see close when this process ends, however it does."""
    return multiprocessing.Pipe(duplex=False)


def _start_worker(lifeline: Any) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    from joblib.externals.loky import process_executor

    # loky would take the memory that is kept from one input for the next for a leak, and warn the user.
    process_executor._MAX_MEMORY_LEAK_SIZE = 4 * memory.MOST_BYTES
    # Ctrl-C reaches the workers too, but stopping them is for the parent to do.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _on_cluster(work: Work, inputs: Sequence[Input], scheduler: str) -> Replies:
    """Dask itself hands a dead worker's inputs to the others."""
    with connect(scheduler) as client:
        from distributed import KilledWorker, as_completed

        futures = client.map(_attempt_in_worker, inputs, work=work, verbose=False, pure=False)
        positions = {future.key: position for position, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            try:
                reply = future.result()
            except KilledWorker:
                reply = _failure("worker_died", DIED)
            except (CancelledError, OSError):
                reply = _failure("stopped", "The scheduler was lost. Run the command again to resume.")
            yield positions[future.key], reply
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
