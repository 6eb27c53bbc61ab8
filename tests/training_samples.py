"""Settings small enough to train on in a test."""

from papeles.systems.neural.settings import Settings
from papeles.training.neural import gather_documents, train

SMALL = Settings(
    embeddings=None, width=48, hidden=48, arc_width=32, label_width=48, link_width=32, pair_width=16, epochs=60,
    dropout=0.05, learning_rate=0.02,
)  # fmt: skip


def train_system(corpus, checkpoints, settings, start=None, references=()):
    return train(gather_documents(corpus, settings, references=references), checkpoints, settings, start)
