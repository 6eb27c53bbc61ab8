"""Learners that know about arrays and nothing about language."""

from papeles.learners.memory import MemoryClassifier

__all__ = ["MemoryClassifier"]
