"""What applying NLM's files will cost in disk and time, beforehand and as it goes."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from indexer.build.workers import WORKERS
from indexer.nlm.archive import Listed
from indexer.nlm.downloads import FILES_AHEAD
from indexer.progress import Progress

TYPICAL_FILE_BYTES = 40_000_000  # for a listing without sizes: the 2026 baseline is 51 GB in 1,334 files
# From `benchmarks.build`, by the packed size of NLM's own files, with a little to spare.
INDEX_BYTES_PER_BYTE = 1.45
INDEX_BYTES_PER_RECORD = 1_850
BYTES_A_SECOND_PER_WORKER = 1_800_000
_SCRATCH_BYTES_PER_BYTE = 6  # a parsed file waiting for the writer, and its download
_REVISIONS = 0.7  # of an update file's entries, at least; they take the place of records that are held
_MAX_MERGE_BYTES = 10 << 30  # Tantivy's largest merge writes its result before its parts are freed
_SETTLING_SECONDS = 3  # an earlier rate says more about starting up than about indexing


@dataclass(frozen=True)
class Estimate:
    download_bytes: int
    disk_bytes: int  # at the peak, on top of what the folder holds
    free_bytes: int
    seconds: int  # if the network keeps up


def estimate(
    baseline: Sequence[int], updates: Sequence[int], data_folder: Path, held_share: float, kept_share: float
) -> Estimate:
    """For files of these sizes, with `held_share` of the baseline's files and `kept_share` in scope."""
    sizes = sorted([*baseline, *updates], reverse=True)
    lasting = sum(baseline) + sum(updates) * (1 - _REVISIONS * held_share)
    index = INDEX_BYTES_PER_BYTE * lasting * kept_share
    in_flight = _SCRATCH_BYTES_PER_BYTE * sum(sizes[: WORKERS + 1]) + sum(sizes[:FILES_AHEAD])
    existing = next(path for path in (data_folder, *data_folder.parents) if path.exists())
    return Estimate(
        download_bytes=sum(sizes),
        disk_bytes=round(index + min(index, _MAX_MERGE_BYTES) + in_flight),
        free_bytes=shutil.disk_usage(existing).free,
        seconds=round(sum(sizes) / BYTES_A_SECOND_PER_WORKER / max(1, min(WORKERS, len(sizes)))),
    )


class Meter:
    """Turns the writer's progress, in bytes of one batch of files, into files, rate and time left of all."""

    def __init__(self, progress: Progress, trouble: Callable[[], str]) -> None:
        self._progress = progress
        self._trouble = trouble
        self._sizes: dict[str, int] = {}
        self._started = monotonic()
        self._before_batch = self._done = self._rate = 0.0
        self._files = self._records = 0

    def expect(self, files: Sequence[Listed]) -> None:
        if not self._sizes:
            self._started = monotonic()
        self._sizes.update({file.name: expected_size(file) for file in files})

    def start_batch(self) -> None:
        self._before_batch = self._done

    def obtained(self, path: Path) -> None:
        self._sizes[path.name] = path.stat().st_size

    def committed(self, records: int) -> None:
        self._files += 1
        self._records += records
        self._rate = self._records / max(monotonic() - self._started, 0.001)
        self.tick()

    def update(self, done: float, total: float | None = None, note: str = "") -> None:
        self._done = max(self._done, self._before_batch + done)
        self.tick()

    def tick(self) -> None:
        total, elapsed = sum(self._sizes.values()), monotonic() - self._started
        parts = [f"{self._files:,} of {len(self._sizes):,} files"]
        if self._rate:
            parts.append(f"{self._rate:,.0f} records a second")
        if 0 < self._done < total and elapsed > _SETTLING_SECONDS:
            parts.append(f"{duration_text(elapsed * (total - self._done) / self._done)} left")
        if trouble := self._trouble():
            parts.append(trouble)
        self._progress.update(self._done, total, " · ".join(parts))


def size_text(size: float) -> str:
    return (
        f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(0.1, size / 1e6):.{0 if size >= 1e7 else 1}f} MB"
    )


def duration_text(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return (
        f"{hours} h {minutes} min"
        if hours
        else f"{minutes} min"
        if seconds >= 60
        else f"{max(1, round(seconds))} s"
    )


def expected_size(file: Listed) -> int:
    return TYPICAL_FILE_BYTES if file.size is None else file.size
