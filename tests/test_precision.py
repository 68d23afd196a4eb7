"""With `precision: auto`, nodes of different kinds still give features of one precision."""

import pytest

from glif_pipeline.pipeline import precision
from glif_pipeline.pipeline.artifacts import Shards
from glif_pipeline.pipeline.compute import hardware_of
from glif_pipeline.pipeline.job import Hints, Task, write_json
from glif_pipeline.runtime import hardware
from glif_pipeline.runtime.errors import GlifError


def test_every_node_follows_the_first_or_what_is_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def on_node(features, *, native_bf16):
        monkeypatch.setattr(hardware, "_native_bf16", lambda cuda: native_bf16)
        task = Task("job", {"precision": "auto"}, {}, [], "", Hints(features=features), tmp_path, {})
        return hardware_of(task).precision

    precision.pin({"pulled": "fp32"})
    assert [on_node("a", native_bf16=native) for native in (True, False)] == ["bf16", "bf16"]
    assert [on_node("b", native_bf16=native) for native in (False, True)] == ["fp32", "fp32"]
    assert on_node("pulled", native_bf16=True) == "fp32"


def test_shards_of_two_precisions_are_never_joined(tmp_path):
    for name in ("bf16", "fp32"):
        (tmp_path / name).mkdir()
        write_json(tmp_path / name / "job.json", {"precision": name})
    with pytest.raises(GlifError, match="different precisions"):
        Shards(list(tmp_path.iterdir()))
