"""All that a report says about one data set, gathered from each method's result for each seed."""

import json
from collections import Counter
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from glif_pipeline.evaluation.advice import Advice, Scored, advise
from glif_pipeline.evaluation.differences import differences
from glif_pipeline.evaluation.records import Result, Rules
from glif_pipeline.evaluation.selection import NEAR_CONSTANT


@dataclass(frozen=True)
class SeedResult:
    """What the evaluate stage wrote: its record, and each table under its file's name."""

    result: Result
    predictions: pd.DataFrame
    validation: pd.DataFrame
    recalls: pd.DataFrame
    affected: pd.DataFrame
    probes: pd.DataFrame


@dataclass(frozen=True)
class Findings:
    title: str
    dataset: str
    shift: float
    source: str
    #: Whether no rows were left out by sampling.
    whole: bool
    overview: dict[str, Any]
    texts: pd.Series
    results: dict[str, list[SeedResult]]
    #: For each method, the plain model that it is measured against.
    references: dict[str, str]
    rules: Rules

    @property
    def generated(self) -> bool:
        return self.source.startswith("generated")

    @property
    def heading(self) -> str:
        kind = " (generated data)" if self.generated else "" if self.whole else " (a sample)"
        return self.dataset + kind + (f", shift {self.shift:g}" if self.shift else "")

    @property
    def baseline(self) -> str:
        """The plainest model of the run."""
        return "baseline" if "baseline" in self.results else next(iter(self.references.values()))

    @property
    def seeds(self) -> int:
        return len(self.results[self.baseline])

    def reference(self, method: str) -> str:
        return self.baseline if self.references[method] == method else self.references[method]

    def first(self, method: str) -> Result:
        """For what is the same in all seeds."""
        return self.results[method][0].result

    def setting(self, method: str) -> str:
        marked = [seed.result.setting for seed in self.results[method] if seed.result.setting != "inductive"]
        return marked[0] if marked else "inductive"

    def domains(self, method: str) -> str | None:
        return self.first(method).settings["method"].get("domains")

    def is_control(self, method: str) -> bool:
        return self.first(method).module.endswith(".control")

    def flags(self, method: str) -> Counter[str]:
        return Counter(flag for seed in self.results[method] for flag in seed.result.pick.flags)

    @cached_property
    def summary(self) -> pd.DataFrame:
        scores = pd.DataFrame(
            [
                (self.title, method, self.setting(method), metric, value)
                for method, seeds in self.results.items()
                for seed in seeds
                for metric, value in seed.result.metrics.items()
            ],
            columns=["dataset", "method", "setting", "metric", "value"],
        )
        grouped = scores.groupby(["dataset", "method", "setting", "metric"], sort=False)["value"]
        return grouped.agg(mean="mean", std="std", n="size").reset_index()

    def mean(self, method: str, metric: str) -> float:
        return self.summary.set_index(["method", "metric"])["mean"].get((method, metric), float("nan"))

    @cached_property
    def differences(self) -> pd.DataFrame:
        """From the baseline, from a method's reference, and for an alignment method from its control too."""
        controls = {self.domains(method): method for method in self.results if self.is_control(method)}
        predictions = {method: [seed.predictions for seed in seeds] for method, seeds in self.results.items()}
        lines = []
        for method in self.results:
            others = [self.baseline, self.reference(method), controls.get(self.domains(method), method)]
            for other in (name for name in dict.fromkeys(others) if name != method):
                found = differences(predictions[method], predictions[other], self.rules)
                lines += [(self.title, method, other, metric, *astuple(change)) for metric, change in found.items()]
        return pd.DataFrame(lines, columns=["dataset", "method", "reference", "metric", "difference", "low", "high"])

    @cached_property
    def frontier(self) -> pd.DataFrame:
        """Each candidate's validation scores, averaged over seeds, and for how many seeds it was chosen."""
        points = pd.DataFrame(
            {
                "dataset": self.title,
                "method": method,
                "candidate": json.dumps(candidate.settings),
                "balanced_accuracy": candidate.metrics["balanced_accuracy"],
                "consistency": candidate.metrics.get("consistency", float("nan")),
                "chosen": index == seed.result.chosen,
                "fair_accuracy": candidate.metrics["fair_accuracy"],
            }
            for method, seeds in self.results.items()
            for seed in seeds
            for index, candidate in enumerate(seed.result.candidates)
        )
        grouped = points.groupby(["dataset", "method", "candidate"], sort=False)
        means = {"balanced_accuracy": "mean", "consistency": "mean", "chosen": "sum", "fair_accuracy": "mean"}
        return grouped.agg(means).reset_index()

    @property
    def affected(self) -> pd.DataFrame:
        """Each method's table of `evaluation.affected`, for the seed that the advice is about."""
        seed, classes = self.advice.seed, list(self.overview["classes"])
        tables = {(self.title, method, seed): seeds[seed].affected for method, seeds in self.results.items()}
        found = pd.concat(tables, names=["dataset", "method", "seed"]).droplevel(-1).reset_index()
        return found.assign(label=found["label"].map(classes.__getitem__))

    @cached_property
    def contenders(self) -> list[str]:
        """The methods that leave a model to ship in the baseline's place."""
        exportable = [method for method in self.results if not self.first(method).smoothed]
        return [method for method in exportable if method != self.baseline and not self.is_control(method)]

    @cached_property
    def advice(self) -> Advice:
        validation, test = {}, {}
        for method in [self.baseline, *self.contenders]:
            seeds = self.results[method]
            test[method] = [Scored(seed.predictions, seed.result.metrics) for seed in seeds]
            validation[method] = [
                Scored(seed.validation, seed.result.pick.metrics, NEAR_CONSTANT in seed.result.pick.flags)
                for seed in seeds
            ]
        references = {method: self.reference(method) for method in self.contenders}
        return advise(validation, test, references, self.baseline, self.rules)

    @property
    def compared(self) -> dict[str, SeedResult]:
        """The models that the answer is about: the reference, and then the pick if there is one."""
        advice = self.advice
        return {method: self.results[method][advice.seed] for method in (advice.reference, advice.pick) if method}
