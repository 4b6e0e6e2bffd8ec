"""Spreads a run over the workers of a Dask cluster. Only the process that asked for the run writes to the store."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from asrlib.errors import UserError, first_line
from asrlib.store.belonging import same_version
from asrlib.store.folders import Manifest
from asrlib.store.runs import ModelRun
from asrlib.store.sources import Source
from asrlib.store.workers import MakeScorer, Scored, Worker

if TYPE_CHECKING:
    from distributed import Client, Future

_CONNECT_SECONDS = 10
_TASKS_IN_HAND = 1024  # so that a long run does not flood the scheduler
_POLL_SECONDS = 5.0
_DESERTED_SECONDS = 30 * 60.0  # how long a run waits once its last worker has gone

log = logging.getLogger(__name__)

# On a worker: the run in hand, with its model. One model already uses all of the process's cores, hence the lock.
_at_work: dict[str, Worker] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class _Job:
    name: str
    run: ModelRun
    source: Source
    make_scorer: MakeScorer

    def describe(self) -> Manifest:
        with _lock:
            return self._worker().describe()

    def chunks(self, units: Sequence[int]) -> list[Sequence[int]]:
        with _lock:
            return list(self._worker().scorer.chunks(units))

    def score(self, units: Sequence[int], model: Manifest) -> Scored:
        with _lock:
            worker = self._worker()
            own = worker.describe()
            if own["corrections"] != model["corrections"] or not same_version(own, model):
                raise UserError(
                    f"The workers hold different weights or files under the name {self.source.checkpoint.model}. Give "
                    "a commit as the revision, or the same folder and the same asrlib on each."
                )
            return worker.scorer.score(units), worker.machine

    def _worker(self) -> Worker:
        import torch
        from distributed import get_worker

        torch.set_num_threads(get_worker().state.nthreads)  # Dask starts a worker with one, for tasks side by side
        if self.name not in _at_work:
            _at_work.clear()  # frees the last run's model first
            _at_work[self.name] = Worker(self.run, self.source, self.make_scorer)
        return _at_work[self.name]


class _Cluster:
    def __init__(self, client: Client, job: _Job) -> None:
        self.client, self.job = client, job
        self.in_hand: set[Future] = set()  # Dask drops a task that nothing refers to
        self.finished: SimpleQueue[Future] = SimpleQueue()
        self.last_worker_seen: float | None = None
        self._submit(job.describe)
        self.model: Manifest = self._next_result()

    def describe(self) -> Manifest:
        return self.model

    def score_all(self, units: Sequence[int]) -> Iterator[Scored]:
        self._submit(self.job.chunks, units)
        chunks = iter(self._next_result())
        while True:
            for chunk in islice(chunks, _TASKS_IN_HAND - len(self.in_hand)):
                self._submit(self.job.score, chunk, self.model)
            if not self.in_hand:
                return
            yield self._next_result()

    def _submit(self, work: Callable[..., Any], *arguments: object) -> None:
        self.in_hand.add(task := self.client.submit(work, *arguments, pure=False))
        task.add_done_callback(self.finished.put)

    def _next_result(self) -> Any:
        """The first worker may be in a queue for as long as it likes. Workers that have all ended are given up on."""
        task, told = None, False
        while True:
            # Dask gives the tasks of a worker that dies to another, also those whose result it still held.
            with suppress(Empty, TimeoutError):
                task = task or self.finished.get(timeout=_POLL_SECONDS)
                result = task.result(timeout=_POLL_SECONDS)
                self.in_hand.remove(task)
                self.last_worker_seen = time.monotonic()
                return result
            if self.client.nthreads():
                self.last_worker_seen = time.monotonic()
            elif self.last_worker_seen and time.monotonic() - self.last_worker_seen > _DESERTED_SECONDS:
                raise UserError(
                    "The cluster's workers have all ended, perhaps at their jobs' time limit. What was finished is "
                    "stored, and the same command goes on from it."
                )
            elif not told:
                log.warning("The cluster has no worker. Waiting for one.")
                told = True


@contextmanager
def cluster(address: str, run: ModelRun, source: Source, make_scorer: MakeScorer) -> Iterator[_Cluster]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UserError("A scheduler needs Dask. Install asrlib with its extra: `pip install '.[cluster]'`.") from error
    if not source.by_name:
        raise UserError("Each worker loads the model for itself. With a scheduler, give a hub name or a folder.")
    if not isinstance(address, str) or not address.strip():
        raise UserError(f"The scheduler must be an address such as tcp://HOST:8786, not {address!r}.")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {first_line(error)}") from error
    with client:
        try:
            yield _Cluster(client, _Job(uuid.uuid4().hex, run, source, make_scorer))
        except (KilledWorker, CancelledError) as error:
            raise UserError(
                f"The cluster failed, perhaps for lack of memory. What was finished is stored. {first_line(error)}"
            ) from error
