"""Run a job over shards in other processes, in order, with a bounded number in flight."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from papeles.batch.job import Job
from papeles.batch.results import DocumentResult
from papeles.errors import PapelesError, require
from papeles.shards import Shard

log = logging.getLogger(__name__)
SCHEDULER_TIMEOUT, WORKER_TIMEOUT = 10, 30  # seconds
_MAX_WINDOWS_PROCESSES = 61  # ProcessPoolExecutor refuses more there
_RESUME_ADVICE = "run the same command to resume"


class _Task:
    """A shard's work for another process. It hides the documents from Dask, which would search them for tasks."""

    def __init__(self, job: Job, shard: Shard) -> None:
        self.job, self.shard = job, shard

    def __call__(self) -> list[DocumentResult]:
        return [result._replace(parts=list(result.parts)) for result in self.job(self.shard)]


def _initialize_worker() -> None:
    """Leave Ctrl-C to the parent process, and exit with it even if it is killed."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def limit_process_count(count: int, platform: str = sys.platform) -> int:
    return min(count, _MAX_WINDOWS_PROCESSES) if platform == "win32" else count


def run_in_processes(job: Job, shards: Iterable[Shard], count: int) -> Iterator[list[DocumentResult]]:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    count = limit_process_count(count)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _initialize_worker)
    try:
        yield from pool.map(_Task.__call__, (_Task(job, shard) for shard in shards), buffersize=2 * count)
    except BrokenExecutor as error:
        raise ChildProcessError(f"a worker was killed, perhaps for lack of memory; {_RESUME_ADVICE}") from error
    finally:
        pool.shutdown(cancel_futures=True)


def run_on_cluster(job: Job, shards: Iterable[Shard], address: str) -> Iterator[list[DocumentResult]]:
    """The scheduler retries a lost worker's shards. Every worker needs papeles, and the model at the same path."""
    distributed = require("distributed", "cluster")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks for the errors translated below
    try:
        client = distributed.Client(address, timeout=SCHEDULER_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PapelesError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    @contextmanager
    def translate_dask_errors() -> Iterator[None]:
        """Raise OSErrors, because a run that ends in one can be resumed."""
        try:
            yield
        except distributed.KilledWorker as error:
            raise ChildProcessError(f"workers keep dying, perhaps for lack of memory; {_RESUME_ADVICE}") from error
        except Exception as error:
            if client.status != "running" or isinstance(error, distributed.comm.CommClosedError | CancelledError):
                raise ConnectionError(f"lost the Dask scheduler at {address}; {_RESUME_ADVICE}") from error
            raise

    def wait_for_result(future: Any) -> list[DocumentResult]:
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            _count_cluster_threads(client)  # raises if no worker is left

    with client, translate_dask_errors():
        pending: deque[Any] = deque()
        for shard in shards:
            pending.append(client.submit(_Task(job, shard), pure=False))
            while len(pending) > 2 * _count_cluster_threads(client):
                yield wait_for_result(pending.popleft())
        while pending:
            yield wait_for_result(pending.popleft())


def _count_cluster_threads(client: Any) -> int:
    """Wait up to `WORKER_TIMEOUT` seconds if the cluster has no workers."""
    for elapsed in range(WORKER_TIMEOUT):
        if thread_count := sum(client.nthreads().values()):
            return thread_count
        if not elapsed:
            log.warning("the Dask cluster has no workers; waiting up to %d seconds for one", WORKER_TIMEOUT)
        time.sleep(1)
    raise ConnectionError(
        f"the Dask cluster has no workers; start one with `dask worker ADDRESS`, then {_RESUME_ADVICE}"
    )
