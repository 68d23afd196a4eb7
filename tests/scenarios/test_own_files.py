"""A user's files in work/ and results/ outlive every command."""

import os

import pytest

pytestmark = pytest.mark.scenario
MINE = [
    *("work/scratch/x.csv", "work/errors/x.txt", "work/checkpoints/my-bert/config.json", "work/lock"),
    *("work/train/mine/job.json", "work/logs/mlflow.log", "results/report/my_notes.md"),
    *("results/report/figures/mine.png", "results/evaluate/bios/glif/seed0/notes.txt"),
]


def test_own_files_stay_and_an_edited_result_is_kept_aside(finished, undisturbed):
    for name in MINE:
        (finished.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (finished.folder / name).write_text("mine")
    features = finished.folder / "results/embed/bios/shard0/features.npy"
    original, times = features.read_bytes(), features.stat()
    with features.open("r+b") as stream:  # The same size and time: only the content tells.
        stream.seek(4096)
        stream.write(bytes(64))
    os.utime(features, ns=(times.st_atime_ns, times.st_mtime_ns))
    finished.append("results/report/table3.tex", "% mine\n")
    finished.set({"studies.small.methods": ["clp"]})

    outcome = finished.run()
    assert outcome.jobs == ["report report"] and "kept as table3.edited.tex" in outcome.output
    finished.run("glif", "clean", "--yes")
    assert {(finished.folder / name).read_text() for name in MINE} == {"mine"}
    assert (finished.folder / "results/report/table3.edited.tex").read_text().endswith("% mine\n")
    assert features.read_bytes() == original != features.with_suffix(".edited.npy").read_bytes()
    assert not finished.has("results/train/bios/glif") and not finished.has("work/smooth/*")


def test_a_file_in_a_result_s_place_stops_the_run_at_once(fresh):
    (fresh.folder / "results/report").mkdir(parents=True)
    (fresh.folder / "results/report/summary.csv").write_text("mine")
    outcome = fresh.attempt()
    assert "summary.csv was not made by glif" in outcome.error and outcome.jobs == []
    assert (fresh.folder / "results/report/summary.csv").read_text() == "mine"
