"""The hyperparameters of a `neural` model."""

from msgspec import Struct
from msgspec.structs import replace

XLM_R = "FacebookAI/xlm-roberta-base"


class Settings(Struct, frozen=True, kw_only=True):
    name: str = "neural"
    embeddings: str | None = XLM_R  # whose input matrix is pruned and shipped inside the model
    encoder: str | None = None  # run on every document, and not shipped
    encoder_layers: int = 8
    languages: tuple[str, ...] = ()  # if named, sentences are tagged with one of them, or refused
    max_features: int = 70_000  # words and affixes with an embedding of their own
    width: int = 158  # with the two units that export adds, these fill the int8 kernels' blocks exactly
    hidden: int = 166
    layers: int = 2
    arc_width: int = 96
    label_width: int = 160
    link_width: int = 128
    link_rounds: int = 2  # of messages along the tree
    pair_width: int = 64
    dropout: float = 0.2
    epochs: int = 22
    adapted_epochs: int = 0  # the last of the epochs, in which the encoder's adapters learn too
    batch_words: int = 2000
    learning_rate: float = 6e-3
    damaged: float = 0.3  # twice the probability that a sentence is shown with other capitals or no accents
    rewritten: float = 0.1  # words of rewritten clauses, for each word of the treebanks
    silver_share: float = 1.0  # of the model-labelled text, the share that each epoch shows
    start: str | None = None  # the name of the model that training started from
    seed: int = 0


LARGE = Settings(
    encoder=XLM_R,
    embeddings=None,
    max_features=35_000,
    dropout=0.25,
    width=256,
    hidden=224,
    arc_width=128,
    label_width=256,
    link_width=256,
    link_rounds=3,
    pair_width=128,
    epochs=11,
    adapted_epochs=4,
    learning_rate=5e-3,
    damaged=0.15,
)


def get_continuation_settings(settings: Settings) -> Settings:
    """Return the settings for starting from a finished model: fewer and smaller steps, with its encoder frozen."""
    common = replace(settings, start=settings.name, adapted_epochs=0, batch_words=2000, silver_share=1.0)
    if settings.encoder:
        return replace(common, epochs=3, learning_rate=2e-3, dropout=0.2, damaged=0.15, rewritten=0.07)
    return replace(common, epochs=6, learning_rate=3e-3, dropout=0.1)


def get_preset(size: str, pretrained: str | None = None) -> Settings:
    """Return the settings of `fast` or `large`, on another pretrained model or on `none`."""
    name = None if pretrained == "none" else pretrained or XLM_R
    return replace(LARGE, encoder=name) if size == "large" else Settings(embeddings=name)
