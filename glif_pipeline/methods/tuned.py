import math
from dataclasses import dataclass

import numpy as np

from glif_pipeline.counterfactuals.schemes import Scheme
from glif_pipeline.methods.shared.method import setting
from glif_pipeline.methods.shared.tuning import TuningMethod
from glif_pipeline.training.tuning.examples import Step, Texts, labelled, shuffled
from glif_pipeline.training.tuning.teacher import Teacher


@dataclass(frozen=True)
class Tuned(TuningMethod):
    """The encoder and a head, trained together on the labels and nothing else."""

    batch_size: int = setting(ge=1)
    #: It takes `steps`, but passes over the texts at least `min_epochs` and at most `max_epochs` times.
    min_epochs: float = setting(ge=0)
    max_epochs: float = setting(gt=0)

    def steps_for(self, own: Texts, kinds: list[Scheme], start: Teacher, seed: int) -> list[Step]:
        assert own.labels is not None
        epoch = len(own.texts) / self.batch_size
        count = math.ceil(min(max(self.steps, self.min_epochs * epoch), self.max_epochs * epoch))
        examples = labelled(own.tokens, own.labels, start.outputs)
        return shuffled(examples, count, self.batch_size, np.random.default_rng(seed))
