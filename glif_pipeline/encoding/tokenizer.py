"""Texts as the encoder sees them. Two texts are the same input exactly when their `Tokens` are equal."""

from array import array
from collections.abc import Sequence
from pathlib import Path

from glif_pipeline.encoding.pretrained import load_config, load_tokenizer
from glif_pipeline.runtime.errors import GlifError

#: Token ids as int32 bytes: hashable, compact, and joined into a batch without a Python loop.
Tokens = bytes
TOKEN_BYTES = 4
_CHARACTERS_PER_TOKEN = 32  # Far above any real text's, so clipping changes no token.
_CHUNK = 2048


class Tokenizer:
    def __init__(self, folder: Path, max_length: int | None) -> None:
        """With no `max_length`, as many tokens as the model takes."""
        self.pretrained = load_tokenizer(folder)
        positions = getattr(load_config(folder), "max_position_embeddings", 512)
        limit = min(positions, self.pretrained.model_max_length)
        max_length = limit if max_length is None else max_length
        if not 4 <= max_length <= limit:
            raise GlifError(f"max_length is {max_length}, but this model takes from 4 to {limit} tokens.")
        self.max_length = max_length
        self._backend = self.pretrained.backend_tokenizer
        self._backend.no_padding()
        self._backend.enable_truncation(max_length)

    def clip(self, text: str) -> str:
        return text[: self.max_length * _CHARACTERS_PER_TOKEN]

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        tokens: list[Tokens] = []
        for start in range(0, len(texts), _CHUNK):
            tokens += self._chunk([self.clip(text) for text in texts[start : start + _CHUNK]])
        return tokens

    def _chunk(self, texts: list[str]) -> list[Tokens]:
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
        return [array("i", encoding.ids).tobytes() for encoding in self._backend.encode_batch_fast(texts)]
