"""Where results go: standard output, or a file that appears only when complete and whose run can be resumed."""

import logging
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from gzip import GzipFile
from pathlib import Path
from typing import IO, Any

import msgspec

from papeles.batch.counts import DocumentCounts
from papeles.batch.results import DocumentResult
from papeles.errors import PapelesError
from papeles.files import atomic_write, check_writable
from papeles.io.common import Writer

log = logging.getLogger(__name__)


class Checkpoint(msgspec.Struct):
    """A run's progress after its last complete shard."""

    fingerprint: str = ""
    byte_count: int = 0
    shard_count: int = 0
    written_count: int = 0
    failed_count: int = 0
    foreign_count: int = 0


class Sink:
    """Writes results to `stream`. If there is a `journal`, it holds the last checkpoint."""

    def __init__(self, stream: IO[bytes], writer: Writer, journal: Path | None = None, fingerprint: str = "") -> None:
        self.stream, self.writer, self.journal = stream, writer, journal
        self.checkpoint = Checkpoint(fingerprint)
        if journal:
            self._restore_checkpoint(journal)

    def _restore_checkpoint(self, journal: Path) -> None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            saved = msgspec.json.decode(journal.read_bytes(), type=Checkpoint)
            is_same_run = saved.fingerprint and saved.fingerprint == self.checkpoint.fingerprint
            if is_same_run and saved.byte_count <= self.stream.seek(0, 2):
                self.checkpoint = saved
        if not self.checkpoint.shard_count:
            journal.unlink(missing_ok=True)
        self.stream.seek(self.stream.truncate(self.checkpoint.byte_count))

    def write_results(self, shards: Iterable[Iterable[DocumentResult]], counts: DocumentCounts) -> None:
        """Write the whole file, or what an interrupted run left to do, and check that `counts` add up."""
        checkpoint = self.checkpoint
        counts.skipped += checkpoint.failed_count
        header = b"" if checkpoint.shard_count else self.writer.render_header()
        for results in shards:
            self.stream.write(header)  # only now, so that a run that fails at once prints nothing
            header = b""
            for result in results:
                self._write_result(result, counts)
            self._save_checkpoint()
        counts.written += checkpoint.written_count
        counts.check_totals()
        self.stream.write(header + self.writer.render_footer())

    def _write_result(self, result: DocumentResult, counts: DocumentCounts) -> None:
        if result.error:
            counts.skip(result.error)
            self.checkpoint.failed_count += 1
            return
        if result.warning:
            log.warning("%s", result.warning)
        self.stream.writelines(self.writer.check_parts(result.parts))
        self.checkpoint.written_count += 1
        self.checkpoint.foreign_count += result.foreign_count

    def _save_checkpoint(self) -> None:
        self.stream.flush()
        self.checkpoint.shard_count += 1
        if self.journal:
            self.checkpoint.byte_count = self.stream.tell()
            with atomic_write(self.journal) as stream:
                stream.write(msgspec.json.encode(self.checkpoint))


@contextmanager
def open_sink(path: Path | None, writer: Writer, fingerprint: str = "") -> Iterator[Sink]:
    """Resume an earlier run that had the same non-empty `fingerprint`. Bad input leaves no file behind."""
    if path is None or (path.exists() and not path.is_file()):
        with (
            nullcontext(sys.stdout.buffer) if path is None else atomic_write(path) as target,
            _convert_on_exit(writer, target) as stream,
        ):
            yield Sink(stream, writer)
        return
    path = check_writable(path)
    with _lock_output(path), _open_resumable_sink(path, writer, fingerprint) as sink:
        yield sink


@contextmanager
def _convert_on_exit(writer: Writer, target: IO[bytes]) -> Iterator[IO[bytes]]:
    if not writer.convert:
        yield target
        return
    with tempfile.TemporaryDirectory(prefix="papeles-") as directory:
        rows_path = Path(directory, "rows")
        with rows_path.open("wb") as stream:
            yield stream
        writer.convert(rows_path, target)


@contextmanager
def _lock_output(path: Path) -> Iterator[None]:
    """The operating system releases the lock of a killed run, so that the next can resume it."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise PapelesError(f"another run is writing {path}; wait for it, or name another file") from None
    try:
        yield
    finally:
        with suppress(OSError):  # while it is held, so that no other run has this file as its lock
            Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def _open_resumable_sink(path: Path, writer: Writer, fingerprint: str) -> Iterator[Sink]:
    partial, journal = (path.with_name(f".{path.name}.{suffix}") for suffix in ("partial", "journal"))
    is_resumable = False
    try:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        with partial.open("r+b") as stream:
            yield Sink(stream, writer, journal, fingerprint)
        _finalize_output(partial, path, writer)
    except BaseException as error:
        is_resumable = bool(fingerprint) and not isinstance(error, PapelesError)
        raise
    finally:
        if not is_resumable:
            partial.unlink(missing_ok=True)
            journal.unlink(missing_ok=True)


def _finalize_output(partial: Path, path: Path, writer: Writer) -> None:
    if writer.convert or path.suffix.lower() == ".gz":
        with atomic_write(path) as target, _compress_if_gzip(path, target) as stream:
            if writer.convert:
                writer.convert(partial, stream)
            else:
                with partial.open("rb") as source:
                    shutil.copyfileobj(source, stream)
    else:
        partial.replace(path)


def _compress_if_gzip(path: Path, stream: IO[bytes]) -> AbstractContextManager[Any]:
    return GzipFile("", "wb", 4, stream, mtime=0) if path.suffix.lower() == ".gz" else nullcontext(stream)
