"""Integer ids for symbols, for the modules that work on arrays."""

from collections.abc import Iterable


def build_index[Item](items: Iterable[Item]) -> dict[Item, int]:
    """Map each item to its position in `items`."""
    return {item: index for index, item in enumerate(items)}
