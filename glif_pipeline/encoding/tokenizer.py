"""Texts as the encoder sees them. Two texts are the same input exactly when their `Tokens` are equal."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from glif_pipeline.encoding.config import first_position, is_plain_bert, read_config
from glif_pipeline.encoding.pretrained import load_tokenizer, position_limit
from glif_pipeline.encoding.vocabulary import plain_tokenizer
from glif_pipeline.runtime.errors import GlifError

#: Token ids as int32 bytes: hashable, compact, and joined into a batch without a Python loop.
Tokens = bytes
TOKEN_BYTES = 4
_CHARACTERS_PER_TOKEN = 32  # Far above any real text's, so clipping changes no token.
_CHUNK = 2048
_USUAL_LIMIT = 512  # For a model that states none.
_UNSTATED = 10**9  # transformers writes 10³⁰ for no limit.


class Segments(NamedTuple):
    """The token types within one text, for the few models that use more than one there."""

    first: int
    body: int
    last: int


class Tokenizer:
    def __init__(self, folder: Path, max_length: int | None) -> None:
        """With no `max_length`, as many tokens as the model takes."""
        self._folder, config = folder, read_config(folder)
        self._keeps_end, self.segments = False, None
        self._backend: Any
        if is_plain_bert(config) and "auto_map" not in config and (plain := plain_tokenizer(folder, config)):
            self._backend, allowed = plain
            limits = [allowed, config["max_position_embeddings"] - first_position(config)]
            size = self._backend.get_vocab_size()
        else:
            self._backend = getattr(self.pretrained, "backend_tokenizer", None)  # Some are written in Python.
            self._keeps_end, self.segments = self.pretrained.truncation_side == "left", _segments(self.pretrained)
            limits = [self.pretrained.model_max_length, position_limit(folder)]
            size = len(self.pretrained)
        limit = min((int(limit) for limit in limits if limit and limit < _UNSTATED), default=_USUAL_LIMIT)
        self.max_length = limit if max_length is None else max_length
        if not 4 <= self.max_length <= limit:
            raise GlifError(f"max_length is {self.max_length}, but this model takes from 4 to {limit} tokens.")
        # A tokenizer may have a few tokens to spare, which do no harm until a text holds one.
        self._embedded = config["vocab_size"] if size > config.get("vocab_size", size) else None
        if self._backend is not None:
            self._backend.no_padding()
            self._backend.enable_truncation(self.max_length, direction="left" if self._keeps_end else "right")

    @cached_property
    def pretrained(self) -> Any:
        """transformers' own tokenizer."""
        return load_tokenizer(self._folder)

    def clip(self, text: str) -> str:
        most = self.max_length * _CHARACTERS_PER_TOKEN
        return text[-most:] if self._keeps_end else text[:most]

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        tokens: list[Tokens] = []
        for start in range(0, len(texts), _CHUNK):
            tokens += self._chunk([self.clip(text) for text in texts[start : start + _CHUNK]])
        return tokens

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """The ids of each word after a space, without the tokens that go around a text."""
        return self._ids([f" {word}" for word in words], special=False)

    def spellings(self) -> list[str]:
        """The text of each token, by its id. That of a special token is empty."""
        if self._backend is not None:
            return self._backend.decode_batch([[token] for token in range(self._backend.get_vocab_size())])
        return [self.pretrained.decode([token], skip_special_tokens=True) for token in range(len(self.pretrained))]

    def _chunk(self, texts: list[str]) -> list[Tokens]:
        if self._keeps_end:
            return self._whole(texts)
        # The library tokenizes all of a text before it truncates, so try the first words alone.
        window = 6 * self.max_length
        heads = [text if len(text) <= window else text[:window].rpartition(" ")[0] for text in texts]
        tokens = self._whole(heads)
        full = self.max_length * TOKEN_BYTES
        again = [i for i, text in enumerate(texts) if len(text) > window and len(tokens[i]) < full]
        for i, whole in zip(again, self._whole([texts[i] for i in again]), strict=True):
            tokens[i] = whole
        return tokens

    def _whole(self, texts: list[str]) -> list[Tokens]:
        rows = self._ids(texts, special=True)
        if self._embedded is not None and any(max(ids, default=0) >= self._embedded for ids in rows):
            raise GlifError(
                f"The tokenizer in {self._folder} is not its model's, which has only {self._embedded:,} tokens."
            )
        return [array("i", ids).tobytes() for ids in rows]

    def _ids(self, texts: list[str], *, special: bool) -> list[list[int]]:
        if self._backend is not None:
            return [found.ids for found in self._backend.encode_batch_fast(texts, add_special_tokens=special)]
        options = {"add_special_tokens": special, "truncation": True, "max_length": self.max_length}
        return [self.pretrained.encode(text, **options) for text in texts]


def as_texts(texts: Iterable[Any], missing: str | None = None) -> list[str]:
    """`missing` stands in for None and NaN, which are otherwise refused."""
    if isinstance(texts, str):
        raise GlifError("Give a list of texts, not a single string.")
    listed = list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            if missing is None or pd.isna(text) is not True:
                raise GlifError(f"Text number {position} is {text!r:.60}, not a string.")
            listed[position] = missing
        elif not text.isascii():
            listed[position] = text.encode(errors="replace").decode()  # Half of an emoji would stop the tokenizer.
    return listed


def _segments(pretrained: Any) -> Segments | None:
    types = pretrained("one two three").get("token_type_ids", [0])
    return Segments(types[0], types[len(types) // 2], types[-1]) if any(types) else None
