"""A project's method is known by its source: what it imports and reads, and the kind that it declares."""

import pytest

from glif_pipeline.pipeline import fingerprints
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import methods_to_run, resolve


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        fingerprints.forget_code()

    yield write
    fingerprints.forget_code()


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("import helpers", "helpers.py"),
        ("import os, helpers as h", "helpers.py"),
        ("import helpers", "methods/helpers.py"),
        ("from methods.util import f", "methods/util/__init__.py"),
        ("from .util import deep", "methods/util/deep.py"),
        ("from .util.deep import f", "methods/util/__init__.py"),
        ("from . import util", "methods/util.py"),
        ("def f():\n    from lib.losses import g", "lib/losses.py"),
        ("import_module('lib.losses')", "lib/losses.py"),
        ("import chain", "linked.py"),
        ("", "methods/__init__.py"),
        ("Path(__file__).with_suffix('.json')", "methods/mine.json"),
        ("open(f'methods/tables/{name}.npy')", "methods/tables/a.npy"),
        ("open('data/weights.csv')", "data/weights.csv"),
    ],
)
def test_an_edit_to_what_a_method_uses_changes_its_key(project, line, file):
    for name, text in {"methods/mine.py": line, "chain.py": "import linked", file: "1"}.items():
        project(name, text)
    before = fingerprints.of_code(["methods.mine"])
    for unused in ("methods/other.py", "analysis.py", "methods/README.md", "notes.txt"):
        project(unused, "3")
    assert fingerprints.of_code(["methods.mine"]) == before
    project(file, "2")
    assert fingerprints.of_code(["methods.mine"]) != before


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("from glif_pipeline.methods.clp import CLP\nclass Mine(CLP): placeholder: str", "features"),
        ("from glif_pipeline.methods.blind import Blind as B\nclass Mine(B): ...", "rewriting"),
        ("from glif_pipeline.methods import glif\nclass Mine(glif.GLIF): ...", "smoothing"),
        ("class Mine:\n    kind = 'smoothing'", "smoothing"),
    ],
)
def test_the_kind_is_declared_or_inherited_whatever_the_settings_are_called(project, source, kind):
    project("methods/mine.py", source)
    block = resolve("mine", {"mine": {"placeholder": "x", "base": "baseline"}})
    assert (block.kind, block.base) == (kind, "baseline" if kind == "smoothing" else None)


def test_each_method_brings_its_reference():
    blocks = read_params()["methods"]
    assert list(methods_to_run("veil_glif", blocks)) == ["baseline", "veil", "veil_glif"]
