"""The work on one shard, the same in this process, in a worker process and on a cluster."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from papeles.batch.results import DocumentResult, make_error_result, render_document
from papeles.errors import ModelError
from papeles.io.common import WriterOptions
from papeles.io.registry import writer
from papeles.pipeline import Pipeline
from papeles.shards import Shard
from papeles.systems import get_model_path, open_system
from papeles.systems.model_file import compute_model_digest
from papeles.systems.ud_input import TOKEN_FORMATS
from papeles.version import __version__


@dataclass(frozen=True)
class PipelineConfig:
    """Which pipeline to load, in whichever process does the work."""

    model: str
    identity: tuple[str, str]
    language: str | None = None
    stage: str | None = None
    layers: str = "all"
    nouns: bool = True
    scheme: str | None = None


def get_model_identity(model: str) -> tuple[str, str]:
    """Return the version of papeles and the model's digest, which every worker must share with the run."""
    return __version__, compute_model_digest(get_model_path(model))


@lru_cache(maxsize=1)
def _load_pipeline(config: PipelineConfig) -> Pipeline:
    version, model_digest = get_model_identity(config.model)
    expected_version, expected_digest = config.identity
    if version != expected_version:
        raise ModelError(f"a worker has papeles {version}, and this run {expected_version}; install the same on all")
    if model_digest != expected_digest:
        raise ModelError(f"a worker's {config.model} is not the model that this run has; copy the same file to all")
    pipeline = Pipeline(open_system(config.model), config.language, config.layers, config.nouns)
    if config.scheme == "ancora":
        pipeline.ud_input.is_enabled = False
    if config.stage:
        pipeline.system.stop_at(config.stage)
    return pipeline


@dataclass(frozen=True)
class Job:
    config: PipelineConfig
    format: str
    options: WriterOptions
    threads: int = 1

    def __call__(self, shard: Shard) -> Iterable[DocumentResult]:
        """Analyse `shard` now, and render its documents lazily. There is one result for each document."""
        pipeline = _load_pipeline(self.config)
        pipeline.system.threads = self.threads
        pipeline.ud_input.restores_words = self.format in TOKEN_FORMATS
        output_writer = writer(self.format, self.options)
        return (
            make_error_result(document, outcome)
            if isinstance(outcome, Exception)
            else render_document(outcome, output_writer, self.options.filter)
            for document, outcome in zip(shard, pipeline.analyse_each(shard), strict=True)
        )
