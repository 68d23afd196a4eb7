import hashlib
import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from mock_hub import MockHub, write_hub_files

from glif_pipeline.data.download import download
from glif_pipeline.data.generated import generate
from glif_pipeline.data.sources import CIVIL_IDENTITIES, HUB_SETS, KAGGLE_IDENTITIES, read_source
from glif_pipeline.runtime.errors import GlifError

BIOS = generate("bios", 120, 0, classes=28)
COMMENTS = generate("comments", 300, 0)


@pytest.fixture
def files(tmp_path):
    return write_hub_files(tmp_path / "hub", BIOS, COMMENTS)


@pytest.fixture
def hub(tmp_path, files, monkeypatch):
    from huggingface_hub import constants, hf_hub_url

    with MockHub(tmp_path / "hub") as hub:
        for name, value in hub.environment.items():
            monkeypatch.setenv(name, value)
        # The client read these when it was imported.
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        assert hf_hub_url("a/b", "c", repo_type="dataset", endpoint=hub.url).startswith(hub.url)
        yield hub


def fetch(tmp_path, source, **options):
    download(source, tmp_path / "out", by_hand=tmp_path / "by_hand", **options)
    return sorted((tmp_path / "out").iterdir())


def test_bios_are_downloaded_at_the_pinned_revision_and_decoded(tmp_path, hub, files):
    source = HUB_SETS["bias_in_bios"]
    paths = fetch(tmp_path, source)
    assert [path.name for path in paths] == sorted(path.name for path in files["bias_in_bios"])
    assert {path.split("/")[5] for _, path in hub.requests} == {source.revision}

    data = read_source("bias_in_bios", paths)
    assert sorted(data.rows[list(BIOS)].values.tolist()) == sorted(BIOS.values.tolist())
    assert data.rows["source_row"].tolist() == list(range(len(BIOS)))
    assert data.notes == {"rows read": len(BIOS)}
    for split, path in zip(["validation", "test", "train"], paths, strict=True):
        assert data.rows["text"][data.rows["split"] == split].tolist() == pd.read_parquet(path)["hard_text"].tolist()


def test_civil_comments_are_verified_and_read_with_their_annotations(tmp_path, hub, files):
    (served,) = files["civil_comments"]
    source = replace(HUB_SETS["civil_comments"], files={served.name: hashlib.sha256(served.read_bytes()).hexdigest()})
    data = read_source("civil_comments", fetch(tmp_path, source))
    assert data.rows[list(COMMENTS)].equals(COMMENTS)
    assert set(data.rows["split"]) == {"train", "validation", "test"}
    assert tuple(data.annotations) == CIVIL_IDENTITIES
    assert data.annotations["muslim"].any()
    assert data.annotations["muslim"].tolist() == COMMENTS["text"].str.contains("muslim").tolist()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (403, "status 403"),
        (503, "status 503"),
        ("truncate", "arrived truncated"),
        ("disconnect", "arrived truncated"),
        (None, "wrong checksum"),
    ],
)
def test_a_failed_download_names_the_cause_and_leaves_nothing(tmp_path, hub, monkeypatch, fault, cause):
    monkeypatch.setattr("time.sleep", lambda _: None)  # the client's pause before it resumes
    hub.fault = fault
    with pytest.raises(GlifError, match=cause) as failure:
        fetch(tmp_path, HUB_SETS["civil_comments"])
    assert str(tmp_path / "by_hand" / "all_data_with_identities.csv") in str(failure.value)
    assert not list((tmp_path / "out").iterdir())
    if isinstance(fault, int):
        assert len(hub.requests) == 1


def test_no_network_is_named(tmp_path, hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(GlifError, match=r"no connection.*by hand"):
        fetch(tmp_path, HUB_SETS["bias_in_bios"])


def test_a_file_put_by_hand_is_checked_and_used_without_the_hub(tmp_path, hub, files):
    (served,) = files["civil_comments"]
    shutil.copytree(served.parent, tmp_path / "by_hand")
    with pytest.raises(GlifError, match="wrong checksum"):
        fetch(tmp_path, HUB_SETS["civil_comments"])
    (path,) = fetch(tmp_path, HUB_SETS["civil_comments"], verify=False)
    assert path.read_bytes() == served.read_bytes()
    assert hub.requests == []


def test_a_truncated_parquet_file_is_caught_without_a_checksum(tmp_path, hub, files):
    last = files["bias_in_bios"][-1]
    last.write_bytes(last.read_bytes()[:-10])
    with pytest.raises(GlifError, match="truncated"):
        fetch(tmp_path, HUB_SETS["bias_in_bios"])
    assert not list((tmp_path / "out").iterdir())


def test_kaggle_unintended_bias(tmp_path):
    table = {"id": [1, 2, 3], "target": [0.5, 0.49, 0.0], "comment_text": ["a", "b\nc", "NA"]}
    table |= {name: [0.0, None, 0.2] for name in KAGGLE_IDENTITIES} | {"hindu": [0.5, None, 0.2]}
    pd.DataFrame(table).to_csv(path := tmp_path / "train.csv.zip", index=False)
    data = read_source("kaggle_unintended_bias", [path])
    assert data.rows[["text", "label", "split"]].values.tolist() == [
        ["a", "1", ""],
        ["b\nc", "0", ""],
        ["NA", "0", ""],
    ]
    assert data.annotations.shape == (3, 24)
    assert data.annotations.sum(axis=1).tolist() == [1, 0, 0]


def test_kaggle_toxic_comment(tmp_path):
    (path := tmp_path / "train.csv").write_text('id,comment_text,toxic,severe_toxic\n0a,"a, b",1,0\n0b,c,0,0\n')
    data = read_source("kaggle_toxic_comment", [path])
    assert data.rows[["text", "label"]].values.tolist() == [["a, b", "1"], ["c", "0"]]
    assert data.annotations.shape == (2, 0)


def test_files_that_do_not_fit_the_layout_are_refused(files):
    paths = files["bias_in_bios"]
    with pytest.raises(GlifError, match="Choose one of: bias_in_bios"):
        read_source("bios", paths)
    with pytest.raises(GlifError, match="three files"):
        read_source("bias_in_bios", paths[:2])
    pd.read_parquet(paths[0]).assign(profession=28).to_parquet(paths[0])
    with pytest.raises(GlifError, match="'28' is not a profession code"):
        read_source("bias_in_bios", paths)


def test_the_scheduler_can_import_the_sources_cheaply():
    code = "import sys, glif_pipeline.data.sources; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "pyarrow", "huggingface_hub"} & set(loaded.split())
