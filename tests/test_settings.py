import subprocess
import sys

import pytest

from glif_pipeline.pipeline.checks import check
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.load import load
from glif_pipeline.settings.methods import methods_to_run, resolve

METHODS = read_params()["methods"]


@pytest.mark.parametrize("study", [name for name in read_params()["studies"] if name != "custom"])
def test_every_study_is_valid(tmp_path, study):
    settings = load(tmp_path, {"study": study})
    methods = methods_to_run(settings.study.methods, settings.methods)
    check({name: vars(block) for name, block in methods.items()})
    assert "baseline" in methods and settings.overrides == {}


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"study": "papr"}, "Did you mean paper"),
        ({"trainig": {"hidden": 3}}, "Did you mean training"),
        ({"training": {"hiden": 3}}, "training.hiden.*Did you mean hidden"),
        ({"training": {"steps": 3}}, "Each study has its own"),
        ({"training": {"learning_rate": "fast"}}, "training.learning_rate is 'fast'"),
        ({"training": {"learning_rate": float("nan")}}, "finite"),
        ({"seeds": 0}, "seeds is 0"),
        ({"datasets": ["nothing"]}, "Unknown data set 'nothing'"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, overrides, cause):
    with pytest.raises(GlifError, match=cause):
        load(tmp_path, overrides)


@pytest.mark.parametrize(("change", "cause"), [({"wieght": 1}, "Did you mean weight"), ({"weight": [1, -1]}, "is -1")])
def test_every_candidate_is_checked(change, cause):
    with pytest.raises(GlifError, match=cause):
        check({"clp": vars(resolve("clp", {"clp": METHODS["clp"] | change}))})


def test_a_projects_file_lies_over_the_defaults_and_under_the_command_line(tmp_path):
    own = "training: {learning_rate: 1e-5, hidden: 7}\ndatasets:\n  generated_bios: {swap: gender, files: [a.csv]}\n"
    (tmp_path / "params.yaml").write_text(own)
    settings = load(tmp_path, {"training": {"hidden": 9}, "steps": 5})
    assert (settings.training.learning_rate, settings.training.hidden, settings.study.steps) == (1e-5, 9, 5)
    assert settings.datasets["generated_bios"].source == "file"
    assert settings.overrides == {"training.hidden": 9, "studies.demo.steps": 5}


def test_methods_bring_their_base_and_control():
    assert set(methods_to_run("GLIF, wda_swaps", METHODS)) == {"baseline", "glif", "wda_swaps", "control_swaps"}


def test_a_grid_is_cut_to_the_budget():
    block = resolve("wda", {"wda": {"weight": [1, "1e-5", 1.0], "blur": [1, 2, 3]}})
    whole = block.candidates(100)
    assert {(c["weight"], c["blur"]) for c in whole} == {(w, b) for w in (1, 1e-5) for b in (1, 2, 3)}
    assert len(whole) == 6 and len(block.candidates(4)) == 4 and all(c in whole for c in block.candidates(4))


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        ("import glif_pipeline.cli.main as m; m.parser().format_help()", "torch numpy pandas"),
        ("import glif_pipeline.pipeline.run, glif_pipeline.cli.run", "torch numpy pandas"),
        ("import glif_pipeline.training.inductive, glif_pipeline.methods.glif", "snakemake dvc mlflow pydantic"),
    ],
)
def test_imports_stay_light(program, absent):
    listing = subprocess.check_output([sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True)
    assert not set(absent.split()) & set(listing.split())
