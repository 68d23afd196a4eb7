"""Progress on long work, as whole lines, so that parallel jobs and log files stay readable."""

import logging
import time

log = logging.getLogger("glif_pipeline")
_SECONDS_BETWEEN_LINES = 15


def printable(text: str) -> str:
    """Control characters in a user's text must not steer a terminal or break a table's line."""
    return "".join(character if character.isprintable() else " " for character in text)


class Progress:
    def __init__(self, what: str, total: int) -> None:
        self._what, self._total, self._done = what, total, 0
        self._start = self._shown = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        now = time.monotonic()
        if now - self._shown >= _SECONDS_BETWEEN_LINES and 0 < self._done < self._total:
            self._shown = now
            left = (now - self._start) * (self._total - self._done) / self._done
            log.info("%s: %d%%, about %.0f s left", self._what, 100 * self._done // self._total, left)
