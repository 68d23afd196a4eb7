"""A fitted rewrite of texts or token embeddings, and what it may be learnt from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from glif_pipeline.counterfactuals.matching import Matcher, replace

if TYPE_CHECKING:
    from glif_pipeline.encoding.encoder import Encoder

WORD = re.compile(r"\w+")
_GAP = re.compile(r"[\s-]+")


@dataclass(frozen=True)
class Veil:
    """A fitted rewrite. Its fields are plain JSON, and are stored with the model.

    The model's features are `veil.encoder(encoder).encode(map(veil, texts))`.
    """

    #: Words and phrases that become the placeholder.
    words: list[str]
    placeholder: str
    #: Single words that do so too, also with up to `max_ending` more letters. A run of them becomes one.
    stems: list[str] = field(default_factory=list)
    max_ending: int = 0
    #: Words that only look like a stem with an ending.
    exceptions: list[str] = field(default_factory=list)
    #: Orthonormal directions that are removed from every token embedding.
    directions: list[list[float]] = field(default_factory=list)

    def __call__(self, text: str) -> str:
        if self.words:
            text = replace(text, self._matcher.matches(text), lambda _: self.placeholder)
        return self._hide_stems(text) if self.stems else text

    def encoder(self, encoder: "Encoder") -> "Encoder":
        """The encoder that reads the rewritten texts. The one given is left as it is."""
        if not self.directions:
            return encoder
        from glif_pipeline.veil.collapse import collapsed

        return collapsed(encoder, self.directions)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.words)

    @cached_property
    def _hidden(self) -> dict[str, bool]:
        return dict.fromkeys(self.exceptions, False) | dict.fromkeys([*self.stems, self.placeholder], True)

    def _hides(self, word: str) -> bool:
        """The longest listed start of the word decides, as it does in a tokenizer."""
        for length in range(len(word), max(0, len(word) - self.max_ending - 1), -1):
            if (hidden := self._hidden.get(word[:length])) is not None:
                return hidden
        return False

    def _hide_stems(self, text: str) -> str:
        pieces: list[str] = []
        end = 0
        for match in WORD.finditer(text):
            if self._hides(match[0].lower()):
                if not (pieces and _GAP.fullmatch(text, end, match.start())):
                    pieces += [text[end : match.start()], self.placeholder]
                end = match.end()
        return "".join(pieces) + text[end:]


@dataclass(frozen=True)
class Vocabulary:
    """What a rewrite may be learnt from."""

    #: The training terms, or the words of the word pairs.
    known: list[str]
    #: Whether `known` is a list of terms.
    terms: bool
    #: Whether `known` is all that the test swaps.
    complete: bool
    #: The training texts.
    texts: Sequence[str]
    #: Some of them, each with one of its swaps.
    pairs: Sequence[tuple[str, str]]
    encoder: "Encoder"
