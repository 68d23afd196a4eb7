from dataclasses import dataclass

from glif_pipeline.methods.shared.rewriting import Rewriting
from glif_pipeline.veil.rewrite import Veil, Vocabulary


@dataclass(frozen=True)
class Blind(Rewriting):
    """Blinding (Garg et al., 2019): each known word becomes one placeholder, in training and in use."""

    def veil(self, vocabulary: Vocabulary) -> Veil:
        return Veil(vocabulary.known, self.placeholder)

    def by_construction(self, vocabulary: Vocabulary) -> bool:
        return True
