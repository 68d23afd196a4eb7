"""Methods that act before the encoder's layers: on the words of a text, or on its token embeddings."""

from dataclasses import dataclass

from glif_pipeline.methods.shared.method import Method, setting
from glif_pipeline.veil.rewrite import Veil, Vocabulary


@dataclass(frozen=True)
class Rewriting(Method):
    """A method that learns a veil, and then trains on the features of veiled texts."""

    kind = "rewriting"

    placeholder: str = setting()

    def veil(self, vocabulary: Vocabulary) -> Veil | None:
        raise NotImplementedError

    def by_construction(self, vocabulary: Vocabulary) -> bool:
        """Whether any consistency comes from applying the test's own list."""
        return vocabulary.complete
