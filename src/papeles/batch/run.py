"""Process a stream of documents into an output: split it into shards, distribute them, and write results in order."""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from papeles.batch import workers
from papeles.batch.counts import DocumentCounts
from papeles.batch.job import Job
from papeles.batch.output import open_sink
from papeles.batch.results import DocumentResult
from papeles.document import Document
from papeles.io.inputs import Inputs
from papeles.io.registry import writer
from papeles.progress import track_progress
from papeles.shards import SHARD_CHARACTERS, Shard, iter_shards
from papeles.systems import get_model_path
from papeles.systems.model_file import read_manifest

if TYPE_CHECKING:
    from papeles.batch.store_sink import StoreSink

log = logging.getLogger(__name__)
MIN_SHARDS_FOR_PROCESSES = 3  # fewer are finished before the workers have loaded the model


def compute_fingerprint(job: Job, inputs: Inputs) -> str:
    """Hash everything that a run's output depends on."""
    paths = [source.path for source in inputs.sources]
    stamps = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    names = [source.name for source in inputs.sources]
    return hashlib.sha256(repr((SHARD_CHARACTERS, job, inputs.options, names, stamps)).encode()).hexdigest()


def _dispatch_shards(
    job: Job, shards: Iterator[Shard], jobs: int | None, scheduler: str | None
) -> Iterator[Iterable[DocumentResult]]:
    """Run `job` on a cluster, in worker processes or in this process, and give each shard's results in order."""
    if scheduler:
        return workers.run_on_cluster(job, shards, scheduler)
    manifest = read_manifest(get_model_path(job.config.model))
    uses_threads = manifest.system == "memory" or manifest.settings.get("encoder")  # too large to load on each core
    core_count = jobs or os.process_cpu_count() or 1
    first_shards = list(islice(shards, MIN_SHARDS_FOR_PROCESSES))
    shards = chain(iter(first_shards), shards)  # an exhausted iterator releases its list
    if core_count > 1 and not uses_threads and len(first_shards) >= (2 if jobs else MIN_SHARDS_FOR_PROCESSES):
        return workers.run_in_processes(job, shards, core_count)
    job = replace(job, threads=core_count)
    return (job(shard) for shard in shards)  # `map` would take a StopIteration for the end of the input


def update_store(
    job: Job,
    documents: Iterable[Document],
    counts: DocumentCounts,
    sink: StoreSink,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> int:
    """Like `run_job`, but analyse only the documents that the store lacks, and add them to it."""
    results = _dispatch_shards(job, iter_shards(sink.select_new(documents, counts)), jobs, scheduler)
    sink.write_results(track_progress(results, "Parsing"), counts)
    return sink.foreign_count


def run_job(
    job: Job,
    documents: Iterable[Document],
    counts: DocumentCounts,
    output: Path | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    fingerprint: str = "",
    expected_characters: int | None = None,
) -> int:
    """Return the number of sentences in an unsupported language. The caller adds to `counts.read` as it reads."""
    output_writer = writer(job.format, job.options)
    with open_sink(output, output_writer, fingerprint) as sink:
        done_count = sink.checkpoint.shard_count
        if done_count:
            log.info("resuming an interrupted run")
        results = _dispatch_shards(job, islice(iter_shards(documents), done_count, None), jobs, scheduler)
        total = expected_characters and max(1, expected_characters // SHARD_CHARACTERS - done_count)
        sink.write_results(track_progress(results, "Parsing", total), counts)
        return sink.checkpoint.foreign_count
