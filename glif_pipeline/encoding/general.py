"""The forward pass of any other model, through transformers."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from glif_pipeline.encoding.batches import flatten
from glif_pipeline.encoding.pooling import pool
from glif_pipeline.encoding.tokenizer import Segments, Tokens
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import to_device

# Padding at a text's end changes nothing in these. It does in others: XLNet reads the last position, FNet has no mask.
_IGNORE_PADDING = {
    *("albert", "bart", "bert", "camembert", "deberta", "deberta-v2", "distilbert", "electra", "longformer"),
    *("modernbert", "mpnet", "roberta", "xlm-roberta"),
}


class General:
    def __init__(self, model: Any, segments: Segments | None) -> None:
        self._model, self._segments = model, segments

    def features(self, batch: Sequence[Tokens], pooling: Sequence[str]) -> Tensor:
        return self._run(batch, lambda output, mask: pool(output.last_hidden_state, mask, pooling))

    def logits(self, batch: Sequence[Tokens]) -> Tensor:
        return self._run(batch, lambda output, _: output.logits)

    def _run(self, batch: Sequence[Tokens], read: Callable[[Any, Tensor], Tensor]) -> Tensor:
        together = self._model.config.model_type in _IGNORE_PADDING and self._segments is None
        results = []
        for texts in [batch] if together else [list(run) for _, run in groupby(batch, len)]:
            inputs = _padded(self._model, texts)
            if self._segments is not None:
                types = inputs["token_type_ids"] = torch.full_like(inputs["input_ids"], self._segments.body)
                types[:, 0], types[:, -1] = self._segments.first, self._segments.last
            try:
                results.append(read(self._model(**inputs, return_dict=True), inputs["attention_mask"]))
            except Exception as error:  # Whatever the architecture's code raises.
                cause = str(error).partition("\n")[0]
                raise GlifError(f"The model, a {type(self._model).__name__}, failed on these texts: {cause}") from error
        return torch.cat(results)


def _padded(model: Any, batch: Sequence[Tokens]) -> dict[str, Tensor]:
    ids, lengths = flatten(batch)
    mask = np.arange(lengths.max()) < lengths[:, None]
    grid = np.full(mask.shape, max(getattr(model.config, "pad_token_id", None) or 0, 0))
    grid[mask] = ids
    inputs = {"input_ids": grid, "attention_mask": mask.astype(np.int64)}
    return {name: to_device(values, model.device) for name, values in inputs.items()}
