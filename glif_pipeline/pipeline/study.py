"""A project's last finished study, read back from its folders."""

from pathlib import Path
from typing import Any

from glif_pipeline.encoding.weights import fetch
from glif_pipeline.pipeline import results, store
from glif_pipeline.pipeline.job import RECORD, RESULTS, WORK, read_json
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.validation import unknown


class Study:
    def __init__(self, project: Path) -> None:
        if (report := store.record_of(project / RESULTS / "report")) is None:
            raise GlifError(
                f"{project.resolve()} holds no finished run. Run `glif run` first, or give its folder as --out."
            )
        self.settings, self._inputs, self._project = report["settings"], report["inputs"], project
        self._titles = [part["title"] for part in self.settings["parts"]]
        self._places = {results.stored_as(record): place for place, record in results.published(project).items()}
        self._report, self._report_files = f"report/{report['job']}", report["outputs"]

    def dataset(self, title: str | None) -> str:
        if title is None and len(self._titles) > 1:
            raise GlifError(f"The run has several data sets. Choose one with --dataset: {', '.join(self._titles)}.")
        if title is not None and title not in self._titles:
            raise unknown("data set", title, self._titles)
        return title or self._titles[0]

    def advice(self, dataset: str) -> dict[str, Any] | None:
        """This data set's entry in recommendation.json, which results of layout 1 lack."""
        if "recommendation.json" not in self._report_files:
            return None
        return read_json(self.folder(self._report) / "recommendation.json")[dataset]

    def evaluation(self, dataset: str, method: str, seed: int) -> Path:
        if method not in self.settings["methods"]:
            raise GlifError(f"The last run has no method {method}. It has: {', '.join(self.settings['methods'])}.")
        if not 0 <= seed < self.settings["seeds"]:
            raise GlifError(f"The run's seeds are 0 to {self.settings['seeds'] - 1}, not {seed}.")
        return self.folder(self._inputs[f"evaluate/{self._titles.index(dataset)}/{method}/{seed}"])

    def folder(self, job: str) -> Path:
        """A whole and unedited copy of the result of a job, named as "<stage>/<name>"."""
        for folder in filter(None, [self._places.get(WORK / job), self._project / WORK / job]):
            if (record := store.record_of(folder)) and store.unedited(folder, record):
                return folder
        raise GlifError(f"The result {job} is missing or damaged. Run the study again, or `dvc pull`.")

    def encoder(self, trained: dict[str, Any]) -> Path:
        """The one that made a trained model's features. After a `dvc pull`, a hub encoder is not in the project."""
        inputs = trained["inputs"]
        job = inputs.get("encoder") or read_json(self.folder(inputs["embed/0"]) / RECORD)["inputs"]["encoder"]
        source = trained["sources"]["encoder"]
        if job.startswith("fetch/") and source["revision"] and not store.intact(self._project / WORK / job):
            return fetch(source["name"], source["revision"])
        return self.folder(job)
