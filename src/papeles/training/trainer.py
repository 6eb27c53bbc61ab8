"""The training loop: one loss over the parser, the link model and the encoder's adapters, with checkpoints."""

import logging
import os
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader

from papeles.errors import PapelesError
from papeles.files import atomic_write
from papeles.progress import track_progress
from papeles.systems.neural.encoder.encoder import EncoderConfig
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.vocabulary import Vocabulary, get_token_words
from papeles.training.batches import Batch, BatchBuilder, Origin, TrainingDocument
from papeles.training.heads import IGNORED, Head, Source
from papeles.training.link_network import LinkNetwork
from papeles.training.name_augmentation import NameGenerator
from papeles.training.network import Network
from papeles.training.noise_augmentation import remove_accents
from papeles.training.precision import avoid_slow_bfloat16, cpu_has_bfloat16
from papeles.training.pruning import prune_pieces
from papeles.training.torch_encoder import TorchEncoder
from papeles.training.vocabulary import build_vocabulary
from papeles.training.warm_start import load_link_weights, load_start_weights

log = logging.getLogger(__name__)
LEMMA_DROPOUT = 0.2
NEW_HEAD_LR_MULTIPLIER = 5  # for a head that the starting model lacked
ADAPTER_LR_MULTIPLIER = 0.2
MIN_STEPS_PER_EPOCH = 100  # an epoch on a small corpus takes smaller batches

type Step = tuple[int, float, list[int]]  # the epoch, the share of it that is then done, and the documents' indices


def get_schedule_factor(progress: float) -> float:
    """Return the share of the peak learning rate: a short warm-up, a plateau, and a linear decay."""
    return min(progress / 0.02, 1, 0.01 + (1 - progress) / 0.75)


def move_to_device(value: Any, device: torch.device) -> Any:
    """Move the tensors of a batch, and widen their narrow types."""
    if isinstance(value, Tensor):
        value = value.to(device, non_blocking=True)
        return value if value.dtype == torch.bool else value.float() if value.is_floating_point() else value.long()
    if isinstance(value, list):
        return [move_to_device(item, device) for item in value]
    return type(value)(*move_to_device(list(value), device)) if isinstance(value, tuple) else value


class Trainer:
    def __init__(
        self, documents: Sequence[TrainingDocument], settings: Settings, encoder: EncoderConfig | None = None,
        start: Mapping[str, Any] | None = None,
    ) -> None:  # fmt: skip
        """`start` has the parts of a model to start from."""
        self.documents, self.settings = documents, settings
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        torch.manual_seed(settings.seed)
        sentences = [sentence for item in documents if item.teaches_parser for sentence in item.document.sentences]
        self.vocabulary = build_vocabulary(sentences, settings, Vocabulary.from_parts(start) if start else None)
        self.splitter, self.piece_vectors = None, np.zeros((0, 1), np.float32)
        if settings.embeddings:
            words = {
                word
                for token in {t.text: t for s in sentences for t in s.tokens}.values()
                for word in get_token_words(token)
            }
            words.update(remove_accents(sorted(words)[::8], random.Random(0)))
            earlier = {piece for piece, _ in start["pieces"]} if start else set()
            self.splitter, self.piece_vectors = prune_pieces(settings.embeddings, words, earlier)
        self.piece_table = functional.pad(torch.from_numpy(self.piece_vectors), (0, 0, 0, 1)).to(self.device)
        self.encoder = TorchEncoder(encoder) if encoder else None
        gold = [s for item in documents if item.origin is Origin.TREEBANK for s in item.document.sentences]
        windows = (self.encoder.builder, self.encoder.config.window_pieces) if self.encoder else None
        self.builder = BatchBuilder(self.vocabulary, settings, self.splitter, NameGenerator(gold), windows)
        label_sets = self.builder.index.label_sets
        self.label_masks = torch.full((len(label_sets), len(self.vocabulary.labels)), -1e4)
        for labels, index in label_sets.items():
            self.label_masks[index, list(labels)] = 0
        self.label_masks = self.label_masks.to(self.device)

        # Chains alone do not teach sources or factuality.
        has_links = any(item.link_labels is not None for item in documents)
        self.link_network = LinkNetwork(settings) if has_links else None
        widths = self.piece_vectors.shape[1], self.encoder.width if self.encoder else 0, settings.link_width * has_links
        self.network = Network(self.vocabulary, *widths, settings)
        self.new_parameters: list[nn.Parameter] = []
        if start:
            pieces = [piece for piece, _ in self.splitter.pieces] if self.splitter else []
            self.new_parameters = load_start_weights(self.network, self.vocabulary, pieces, self.piece_vectors, start)
            if self.link_network and "links" in start:
                load_link_weights(self.link_network, start["links"])
        self.modules = nn.ModuleList(filter(None, [self.network, self.link_network, self.encoder])).to(self.device)
        if self.encoder and not start:
            self._measure_context(self.encoder)
        self.optimizers = self._build_optimizers()

    @torch.no_grad()
    def _measure_context(self, encoder: TorchEncoder) -> None:
        """Set the mean and spread by which the reader standardises the encoder's vectors."""
        sample = random.Random(0).sample(list(self.documents), min(16, len(self.documents)))
        batch = move_to_device(self.builder.build_batch(sample, "", 1, False), self.device)
        vectors = encoder.eval()(batch.windows, batch.word_count)[1:]
        self.network.reader.context_mean, self.network.reader.context_spread = vectors.mean(0), vectors.std(0) + 1e-4

    def _build_optimizers(self) -> list[torch.optim.Optimizer]:
        """Muon for the inner matrices, which learn much faster with it, and AdamW for tables, outputs and biases."""
        reader, labeller, links = self.network.reader, self.network.labeller, self.link_network
        inner: list[nn.Module | None] = [reader.layers, reader.projection, reader.arc, reader.context, reader.shortcut]
        inner += [self.network.words.pieces, labeller.upward, labeller.downward, labeller.combine]
        if links:
            inner += links.list_inner_layers()
        matrices = [p for module in inner if module is not None for p in module.parameters() if p.ndim == 2]
        multipliers: dict[int, float] = {id(parameter): NEW_HEAD_LR_MULTIPLIER for parameter in self.new_parameters}
        multipliers |= {id(p): ADAPTER_LR_MULTIPLIER for p in (self.encoder.parameters() if self.encoder else ())}
        groups: dict[float, list[nn.Parameter]] = {}
        for parameter in self.modules.parameters():
            if not any(parameter is matrix for matrix in matrices):
                groups.setdefault(multipliers.get(id(parameter), 1.0), []).append(parameter)
        adam_groups = [{"params": parameters, "multiplier": multiplier} for multiplier, parameters in groups.items()]
        return [
            torch.optim.Muon(matrices, weight_decay=0.05, ns_steps=3, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(adam_groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
        ]

    def plan_epoch(self, epoch: int) -> list[Step]:
        """Shuffle the documents into steps. Model-labelled ones take turns, a share of them in each epoch."""
        silver = [index for index, item in enumerate(self.documents) if item.origin is Origin.SILVER]
        random.Random(self.settings.seed).shuffle(silver)
        count = round(self.settings.silver_share * len(silver))
        indices = [silver[(epoch * count + offset) % len(silver)] for offset in range(count)]
        indices += [index for index, item in enumerate(self.documents) if item.origin is not Origin.SILVER]
        random.Random(f"{self.settings.seed} {epoch}").shuffle(indices)
        sizes = np.cumsum([self.documents[index].token_count for index in indices])
        budget = min(self.settings.batch_words, max(200, sizes[-1] // MIN_STEPS_PER_EPOCH))
        steps = [step.tolist() for step in np.split(np.array(indices), np.flatnonzero(np.diff(sizes // budget)) + 1)]
        return [(epoch, number / len(steps), step) for number, step in enumerate(steps, 1)]

    def _build_batch(self, step: Step) -> Batch:
        epoch, progress, indices = step
        documents, seed = [self.documents[index] for index in indices], f"{self.settings.seed} {epoch} {progress}"
        group_count = 1 if self.device.type == "cuda" else 1 + sum(item.token_count for item in documents) // 500
        return self.builder.build_batch(documents, seed, group_count, self.link_network is not None)

    def iter_batches(self, steps: list[Step]) -> Iterator[Batch]:
        """With a GPU, forked processes build the batches, as one could not keep up with it."""
        if self.device.type == "cpu" or not hasattr(os, "fork"):
            return map(self._build_batch, steps)
        worker_count = min(7, os.process_cpu_count() or 1)
        options = {"num_workers": worker_count, "multiprocessing_context": "fork", "pin_memory": True}
        return iter(DataLoader(steps, batch_size=None, collate_fn=self._build_batch, **options))  # type: ignore[arg-type]

    def compute_loss(self, batch: Batch, is_adapting: bool) -> Tensor:
        """Sum the losses of a batch. A layer that a sentence lacks adds nothing."""
        contexts = None
        if self.encoder:
            with torch.set_grad_enabled(is_adapting):
                contexts = self.encoder.train(is_adapting)(batch.windows, batch.word_count)
        piece_counts = (batch.word_pieces >= 0).sum(1, keepdim=True).clamp(min=1)
        pieces = self.piece_table[batch.word_pieces].sum(1) / piece_counts
        losses, link_states = [], []
        for table in batch.groups:
            columns = dict(zip(self.builder.columns, table.unbind(-1), strict=True))
            words, is_word = columns["words"], columns["words"] >= 0
            lemmas = columns["lemmas"] * (torch.rand(words.shape, device=self.device) > LEMMA_DROPOUT)
            vectors = self.network.words(batch.word_features[words] * is_word[..., None], pieces[words])
            context = None if contexts is None else functional.embedding(columns["contexts"], contexts, padding_idx=0)
            scores = self.network.reader(vectors, columns["modes"], context, is_word.sum(1))
            scores |= self.network.labeller(scores["governors"], scores["dependents"], columns["arcs"], lemmas)
            is_no_head = (columns["starts"] == 0) | ~is_word
            scores["arcs"] = scores["arcs"].float().masked_fill(is_no_head[:, :, None], -1e4).transpose(1, 2)
            losses += [
                head.weight * self._compute_head_loss(head, scores[head.name], columns[head.name])
                for head in self.builder.heads
            ]
            link_states += [scores["link_states"].flatten(0, 1)] if batch.links else []
        if self.link_network and batch.links:
            losses.append(
                self.link_network.compute_loss(
                    torch.cat(link_states).index_select(0, batch.link_positions), batch.links
                )
            )
        return torch.stack(losses).sum()

    def _compute_head_loss(self, head: Head, scores: Tensor, targets: Tensor) -> Tensor:
        targets = targets[:, 0] if head.source is Source.SENTENCE else targets
        scores, is_known = scores.float(), targets != IGNORED
        if head.name == "labels":  # a target is a set of labels
            return -((scores + self.label_masks[targets.clamp(min=0)]).logsumexp(-1) * is_known).sum()
        if scores.ndim == targets.ndim:
            return functional.binary_cross_entropy_with_logits(
                scores, targets.float(), is_known.float(), reduction="sum"
            )
        return functional.cross_entropy(scores.flatten(0, -2), targets.flatten(), ignore_index=IGNORED, reduction="sum")

    def run_step(self, step: Step, batch: Batch) -> Tensor:
        """Return the mean loss for a word."""
        settings, epoch = self.settings, step[0]
        progress = (epoch + step[1]) / settings.epochs
        rate = settings.learning_rate * get_schedule_factor(progress)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda" or cpu_has_bfloat16()):
            loss = self.compute_loss(
                move_to_device(batch, self.device), epoch >= settings.epochs - settings.adapted_epochs
            )
        (loss / batch.word_count).backward()
        nn.utils.clip_grad_norm_(self.modules.parameters(), 2.0)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate * group.get("multiplier", 1)
            with avoid_slow_bfloat16(self.device):
                optimizer.step()
            optimizer.zero_grad()
        return loss.detach() / batch.word_count

    def fit(self, checkpoint: Path, fingerprint: str) -> None:
        """Train, resuming from `checkpoint` if it exists. `fingerprint` identifies the corpus and settings."""
        first_epoch = self._restore(checkpoint, fingerprint) if checkpoint.exists() else 0
        epochs = [self.plan_epoch(epoch) for epoch in range(first_epoch, self.settings.epochs)]
        batches = self.iter_batches([step for steps in epochs for step in steps])
        for epoch, steps in enumerate(epochs, first_epoch + 1):
            start_time = time.monotonic()
            torch.manual_seed(self.settings.seed * 1000 + epoch)
            self.modules.train()
            torch.set_flush_denormal(True)  # masked scores underflow, and denormal numbers are slow
            try:
                description = f"Epoch {epoch} of {self.settings.epochs}"
                losses = [self.run_step(step, next(batches)) for step in track_progress(steps, description)]
            finally:
                torch.set_flush_denormal(False)
            state = {"fingerprint": fingerprint, "epochs": epoch, "modules": self.modules.state_dict()}
            with atomic_write(checkpoint) as stream:
                torch.save(state | {"optimizers": [optimizer.state_dict() for optimizer in self.optimizers]}, stream)
            seconds, loss = time.monotonic() - start_time, torch.stack(losses).mean().item()
            log.info("epoch %d of %d: loss %.4f, %.0f s", epoch, self.settings.epochs, loss, seconds)
        self.modules.eval()

    def _restore(self, checkpoint: Path, fingerprint: str) -> int:
        state = torch.load(checkpoint, map_location=self.device, weights_only=True)
        if state["fingerprint"] != fingerprint:
            raise PapelesError(f"{checkpoint} is from other data or settings; remove it, or name another --checkpoints")
        self.modules.load_state_dict(state["modules"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        log.info("resuming after epoch %d", state["epochs"])
        return int(state["epochs"])
