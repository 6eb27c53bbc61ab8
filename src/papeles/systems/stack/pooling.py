"""Combine the outputs of any systems, as `papeles combine` does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from papeles.document import Layer, Sentence
from papeles.syntax.pairing import pair_sentences
from papeles.syntax.source_annotations import remove_source_roles
from papeles.systems.stack.candidates import Proposal, get_argument_spans
from papeles.systems.stack.combination import PAPER_SETS, Combiner, combine_by_votes, train_combiner
from papeles.systems.stack.system import replace_arguments

THRESHOLD = -0.2  # keeping an argument with a probability slightly under 0.5 still raises F1


def zip_outputs(outputs: Sequence[Iterable[Sentence]]) -> list[tuple[Sentence, ...]]:
    first = list(outputs[0])
    others = [[sentence for _, sentence in pair_sentences(first, output)] for output in outputs[1:]]
    return list(zip(first, *others, strict=True))


def _get_proposals(versions: Sequence[Sentence]) -> list[Proposal]:
    return [get_argument_spans(sentence) for sentence in versions]


def learn_combiner(gold: Iterable[Sentence], outputs: Sequence[Iterable[Sentence]]) -> Combiner:
    """Train a combiner on held-out `gold` sentences and each system's output for them."""
    rows = zip_outputs([gold, *outputs])
    sentences, expected = [row[1] for row in rows], [get_argument_spans(row[0]) for row in rows]
    parts = train_combiner(sentences, [_get_proposals(row[1:]) for row in rows], expected, (*PAPER_SETS, 5))
    return Combiner(parts | {"threshold": THRESHOLD})


def combine_outputs(outputs: Sequence[Iterable[Sentence]], combiner: Combiner | int) -> Iterator[Sentence]:
    """`combiner` is a learned model, or a minimum vote count. Trees are the first system's; senses are voted."""
    for versions in zip_outputs(outputs):
        first, proposed = versions[0], _get_proposals(versions)
        spans = combine_by_votes(proposed, combiner) if isinstance(combiner, int) else combiner([first], [proposed])[0]
        all_frames = [frame for sentence in versions for frame in sentence.frames]
        proposed_heads = {(f.token, a.span): a.head for f in reversed(all_frames) for a in f.arguments}
        heads = {span: proposed_heads[span.predicate, (span.first, span.last)] for span in spans}
        votes, needed = Counter(frame.token for frame in all_frames), {span.predicate for span in spans}
        frames = []
        for number in sorted(n for n in votes if n in needed or 2 * votes[n] >= len(versions)):
            alternatives = [frame for frame in all_frames if frame.token == number]
            frames.append(
                replace(alternatives[0], sense=Counter(frame.sense for frame in alternatives).most_common(1)[0][0])
            )
        yield replace_arguments(
            remove_source_roles(replace(first, frames=tuple(frames), layers=first.layers | Layer.PREDICATES)),
            spans,
            heads,
        )
