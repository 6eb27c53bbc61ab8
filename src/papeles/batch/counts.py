"""Count a run's documents, so that none can be lost unnoticed."""

import logging
from dataclasses import dataclass

from papeles.errors import PapelesError

log = logging.getLogger(__name__)


@dataclass
class DocumentCounts:
    """`read` counts every document of the input, including those that were skipped as unreadable."""

    read: int = 0
    written: int = 0
    skipped: int = 0
    present: int = 0  # in the store that is being updated

    def __str__(self) -> str:
        text = f"{self.read} document{'s' * (self.read != 1)} read, {self.written} written, {self.skipped} skipped"
        return f"{text}, {self.present} already in the store" if self.present else text

    def skip(self, reason: object) -> None:
        self.skipped += 1
        log.warning("skipped %s", reason)

    def check_totals(self) -> None:
        """Raise unless every document is accounted for. Call it before the output replaces an earlier one."""
        if self.read != self.written + self.skipped + self.present:
            raise PapelesError(f"internal error: the counts do not add up: {self}")
        if self.skipped and not self.written + self.present:
            raise PapelesError(f"no document could be processed: {self}")
