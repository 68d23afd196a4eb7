"""Whether a repaired model is better than its original, on the texts kept aside."""

from dataclasses import dataclass
from pathlib import Path

from glif_pipeline.deploy.audit.findings import Audit
from glif_pipeline.evaluation.advice import fails_probes
from glif_pipeline.evaluation.intervals import share

_MOST_CHANGED, _MOST_ACCURACY_LOST = 0.1, 0.03


@dataclass(frozen=True)
class Repair:
    folder: Path
    #: Of the original and of the repaired model.
    before: Audit
    after: Audit
    #: The number of texts without a swap, and of those among them whose label changed.
    others: int
    changed: int
    #: `changed`, but a text with several labels counts by the share of them that changed. Else the more outputs a
    #: model has, the less it could move.
    drift: float

    @property
    def objections(self) -> list[str]:
        """Why the repaired model is no better."""
        before, after, gain, found = self.before.metrics, self.after.metrics, self.after.gain, []
        assert gain is not None
        if self.before.consistency == 1:
            found.append("The original's label flipped for none of these texts, so they show nothing to repair.")
        elif gain.value <= 0:
            found.append("Its label flips no less often.")
        elif gain.low <= 0:
            found.append(
                "It flips less often, but so few texts flipped that this may be chance. "
                "`glif audit --against` on other texts can settle it."
            )
        if self.after.hollow:
            found.append(self.after.hollow)
        if fails_probes(after, before):
            found.append("It does worse on harmless sentences about an identity.")
        # One change among a handful of texts shows nothing.
        if self.drift > _MOST_CHANGED * self.others and share(round(self.drift), self.others).low > _MOST_CHANGED / 2:
            found.append(f"It changes {self.drift / self.others:.0%} of the labels of the texts that have no swap.")
        if (lost := before.get("fair_accuracy", 0) - after.get("fair_accuracy", 0)) > _MOST_ACCURACY_LOST:
            found.append(f"It loses {100 * lost:.1f} points of balanced accuracy, on the texts and their swaps.")
        return found

    @property
    def better(self) -> bool:
        return not self.objections
