"""Run part-building jobs in worker processes, a few ahead of the writer, and hand them back in order."""

import shutil
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import loky

from indexer.build.parts import Batch, bytes_parsed
from indexer.errors import UserError
from indexer.processes import WORKER_DIED, WORKERS, worker_pool
from indexer.progress import Progress
from indexer.snapshot.folder import new_name

T = TypeVar("T")

_WORKERS_SHARE = 0.8  # of the time that a job takes; the rest is the writer's
_SMALL_JOB_BYTES = 1 << 20  # done sooner than a worker could start


@dataclass
class PartJob(Generic[T]):
    subject: T
    note: str
    size: int  # roughly, the compressed bytes that it will read
    work: Callable[[Path], Batch]  # given a scratch folder
    folder: Path = Path()
    parsed: int = 0
    future: Future[Batch] = field(default_factory=Future)


def run_in_order(
    jobs: Iterable[PartJob[T]], scratch: Path, progress: Progress, total: int | None
) -> Generator[PartJob[T], None, None]:
    """Yield each job once it has finished or failed. Its scratch folder goes when the caller moves on."""
    pool: loky.ProcessPoolExecutor | None = None
    pending: deque[PartJob[T]] = deque()
    done = 0

    def report(job: PartJob[T]) -> None:
        progress.update(done + _WORKERS_SHARE * sum(other.parsed for other in pending), total, job.note)

    def finish_first() -> Iterator[PartJob[T]]:
        nonlocal done
        job = pending[0]
        while True:
            for other in pending:
                other.parsed = (
                    other.size if other.future.done() else max(other.parsed, bytes_parsed(other.folder))
                )
            report(job)
            if wait([job.future], timeout=0.25).done:
                break
        if isinstance(job.future.exception(), loky.BrokenProcessPool):
            raise UserError(WORKER_DIED)
        yield pending.popleft()
        shutil.rmtree(job.folder, ignore_errors=True)
        done += job.size
        report(job)

    jobs = iter(jobs)
    try:
        while True:
            while pending and (len(pending) > WORKERS or pending[0].future.done()):
                yield from finish_first()
            try:
                job = next(jobs)
            except (StopIteration, UserError) as ending:
                while pending:  # a failed download must not cost the files before it
                    yield from finish_first()
                if isinstance(ending, UserError):
                    raise
                return
            job.folder = scratch / new_name()
            job.folder.mkdir()
            if pool is None and job.size < _SMALL_JOB_BYTES:
                _run_here(job)
            else:
                pool = pool or worker_pool()
                job.future = pool.submit(job.work, job.folder)
            pending.append(job)
    finally:
        if pool:
            pool.shutdown(kill_workers=True)


def _run_here(job: PartJob[T]) -> None:
    try:
        job.future.set_result(job.work(job.folder))
    except UserError as error:
        job.future.set_exception(error)
