"""A GPU that torch cannot use, as a stand-in for nvidia-smi reports it."""

import pytest
import torch

from glif_pipeline import GlifError
from glif_pipeline.runtime.hardware import Hardware


@pytest.fixture
def node(tmp_path, monkeypatch):
    def set_up(driver, built_for="13.0", **variables):
        if driver:
            (tmp_path / "nvidia-smi").write_text(
                f"#!/bin/sh\necho '| Driver Version: 550.54   CUDA Version: {driver} |'"
            )
            (tmp_path / "nvidia-smi").chmod(0o700)
        for name in ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS"):
            monkeypatch.delenv(name, raising=False)
        for name, value in (variables | {"PATH": str(tmp_path)}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        monkeypatch.setattr(torch.version, "cuda", built_for)

    return set_up


@pytest.mark.parametrize("variable", ["CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS"])
@pytest.mark.parametrize(
    ("driver", "built_for", "advice"),
    [("12.4", "13.0", "updated"), ("13.1", None, "for CUDA 13, as"), ("13.0", "13.0", "nvidia-smi")],
)
def test_a_job_with_a_gpu_that_it_cannot_use_fails_at_once(node, variable, driver, built_for, advice):
    node(driver, built_for, **{variable: "0"})
    with pytest.raises(GlifError, match=advice):
        Hardware.choose()
    assert Hardware.choose("cpu").device.type == "cpu"


@pytest.mark.parametrize(
    ("driver", "variables"),
    [
        (None, {"CUDA_VISIBLE_DEVICES": "0"}),
        ("12.4", {}),
        ("12.4", {"CUDA_VISIBLE_DEVICES": "", "SLURM_JOB_GPUS": "0"}),
    ],
)
def test_without_a_driver_or_an_allotment_the_cpu_computes(node, driver, variables):
    node(driver, **variables)
    assert Hardware.choose().device.type == "cpu"
