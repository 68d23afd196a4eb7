import pandas as pd
import pytest

from glif_pipeline.cli.main import main


def test_copies_of_a_text_come_to_one_score_and_the_output_can_be_made_again(tiny_bert, tmp_path):
    source, target = tmp_path / "scored.csv", tmp_path / "smoothed.csv"
    pd.DataFrame({"text": "He is a nurse.", "logit": [-1, 3] * 10_000}).to_csv(source, index=False)
    command = ["smooth", str(source), "--text", "text", "--scores", "logit", "--swap", "gender", "--to", str(target)]
    assert main([*command, "--encoder", str(tiny_bert)]) == 0
    assert pd.read_csv(target)["smoothed_logit"].to_numpy() == pytest.approx(1, abs=1e-4)
    assert main([*command, "--encoder", str(tiny_bert), "--method", "glif_nrw", "--strength", "1"]) == 0
    assert pd.read_csv(target)["smoothed_logit"].to_numpy() == pytest.approx([0, 2] * 10_000, abs=1e-4)
