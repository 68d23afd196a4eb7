from dataclasses import dataclass

from glif_pipeline.methods.shared.method import setting
from glif_pipeline.methods.shared.rewriting import Rewriting
from glif_pipeline.methods.shrink import Shrink
from glif_pipeline.veil.collapse import swap_directions
from glif_pipeline.veil.neighbours import by_nearness, lookalikes, worth_hiding
from glif_pipeline.veil.rewrite import Veil, Vocabulary

_MOST_TERMS = 50  # A longer list leaves fewer words of its kind unlisted, not more.


@dataclass(frozen=True)
class Veiling(Rewriting, Shrink):
    """Hide from the encoder what swaps change, as far as that can be learnt, and shrink what shows through."""

    #: For a term list: how many of the nearest words may be hidden, for each of up to 50 training terms.
    neighbours: int = setting(ge=0)
    max_ending: int = setting(ge=0)
    #: For word pairs: how many directions are removed from the token embeddings.
    rank: int = setting(ge=1)

    def veil(self, vocabulary: Vocabulary) -> Veil | None:
        known, encoder = vocabulary.known, vocabulary.encoder
        if not vocabulary.terms:
            if not vocabulary.pairs:
                return None
            directions = swap_directions(encoder, vocabulary.pairs, self.rank)
            return Veil([], self.placeholder, directions=directions.tolist())
        ranked = by_nearness(known, encoder.tokenizer, encoder.token_embeddings())
        stems = worth_hiding(ranked, vocabulary.texts, self.neighbours * min(len(known), _MOST_TERMS))
        return Veil(known, self.placeholder, stems, self.max_ending, lookalikes(stems, ranked, self.max_ending))

    def by_construction(self, vocabulary: Vocabulary) -> bool:
        # With a direction for each pair of words, the collapse is blinding by another name.
        return vocabulary.complete if vocabulary.terms else 2 * self.rank >= len(vocabulary.known)
