import math
from dataclasses import dataclass

from torch import Tensor

from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.methods.shared.method import setting
from glif_pipeline.methods.shared.tuning import TuningMethod
from glif_pipeline.training.tuning.examples import Step, Texts
from glif_pipeline.training.tuning.lessons import Lessons
from glif_pipeline.training.tuning.merging import merged
from glif_pipeline.training.tuning.teacher import Teacher


@dataclass(frozen=True)
class Anchor(TuningMethod):
    """Tune a trained model further, so that the versions of a text get one answer, and that answer stays put."""

    base: str = setting()
    #: The weight of the distance between the versions' logits.
    pairing: float = setting(ge=0)
    #: It takes `steps`, or one for every `texts_per_step` training texts if that is fewer.
    texts_per_step: float = setting(gt=0)

    def token_embeddings(self, own: Texts, kinds: list[Scheme], table: Tensor) -> Tensor:
        # Merged terms would leave the model nothing to learn for the terms that are not listed.
        return merged(table, own) if kinds and not any(kind.has_terms for kind in kinds) else table

    def steps_for(self, own: Texts, kinds: list[Scheme], start: Teacher, seed: int) -> list[Step]:
        count = min(self.steps, math.ceil(len(own.texts) / self.texts_per_step))
        return Lessons(own, kinds, start, seed).steps(count)
