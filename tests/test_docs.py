"""The examples in docs/ run as they are printed."""

import json
import re
from pathlib import Path

from commands import call

from glif_pipeline.data.generated import generate

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page):
    return dict(re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))


def test_the_python_api(tiny_bert):
    names = {}
    exec(blocks("python.md")["python"].replace("sentence-transformers/all-MiniLM-L6-v2", str(tiny_bert)), names)
    assert names["logits"].shape == names["probabilities"].shape == (300, 8)
    assert names["search"].best_score_ > 1 / 8


def test_a_new_method_and_data_set_in_a_new_project(tiny_bert, tmp_path):
    call("glif", "init", tmp_path)
    example = blocks("extending.md")
    (tmp_path / "methods").mkdir()
    for name, kind in {"methods/agree.py": "python", "regions.txt": "text", "params.yaml": "yaml"}.items():
        (tmp_path / name).write_text(example[kind])
    generate("comments", 800, 0).set_axis(["message", "urgent"], axis=1).to_csv(tmp_path / "tickets.csv", index=False)
    small = f"encoder={tiny_bert}", "seeds=1", "steps=10", "batch_size=16", "shifts=[0,1]"
    call("snakemake", "--cores", 2, "--config", *small, cwd=tmp_path)
    metrics = json.loads((tmp_path / "results/report/metrics.json").read_text())
    assert set(metrics) == {"tickets", "tickets@1"} and set(metrics["tickets"]) == {"baseline", "clp", "agree"}
    result = json.loads((tmp_path / "results/evaluate/tickets/agree/seed0/result.json").read_text())
    assert len(result["training_terms"]) == 8 and len(result["candidates"]) == 2 and "gap" in result["history"]
    assert (tmp_path / "results/report/figures/shift_tickets.pdf").is_file()
