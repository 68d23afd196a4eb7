"""Methods that train the encoder too. They give the steps; the loop is in training/tuning/."""

from dataclasses import dataclass

from torch import Tensor

from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.methods.shared.method import setting
from glif_pipeline.training.tuning.examples import Step, Texts
from glif_pipeline.training.tuning.teacher import Teacher


@dataclass(frozen=True)
class TuningMethod:
    kind = "tuning"

    learning_rate: float = setting(gt=0)
    steps: int = setting(ge=1)

    def token_embeddings(self, own: Texts, kinds: list[Scheme], table: Tensor) -> Tensor:
        """Those that the steps start from, and leave as they are."""
        return table

    def steps_for(self, own: Texts, kinds: list[Scheme], start: Teacher, seed: int) -> list[Step]:
        """`start` is the model as it is before these steps."""
        raise NotImplementedError
