"""A failed run ends with one message that names the cause."""

import signal

import pytest
from project import SNAKEMAKE

pytestmark = pytest.mark.scenario


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("datasets.bios.label=job", "job"),
        ("training.learning_rate=1e30", "not finite"),
        ("methods.clp.wieght=3", "wieght"),
        ("training.hiden=3", "hiden"),
    ],
)
def test_glif_run_shows_the_message_alone(finished, change, named):
    before = finished.numbers()
    outcome = finished.attempt("glif", "run", "--cores", "1", "--set", change)
    assert named in outcome.error
    assert outcome.output.splitlines() == [outcome.error]
    assert finished.numbers() == before


def test_plain_snakemake_shows_no_traceback(finished):
    finished.set({"datasets.bios.label": "job"})
    outcome = finished.attempt("snakemake", "--cores", "1")
    assert outcome.status != 0 and "Error in prepare bios:" in outcome.output
    assert "Traceback" not in outcome.output and 'File "' not in outcome.output


@pytest.mark.parametrize("file", ["glif_pipeline/methods/clp.py", "bios.csv"])
def test_an_edit_while_jobs_wait_fails_them(fresh, file):
    with fresh.started(*SNAKEMAKE) as running:
        running.wait_until(lambda: fresh.has("work/.glif/planned.json"))
        running.signal(signal.SIGSTOP)
        fresh.append(file, "\n")
        running.signal(signal.SIGCONT)
        assert "edited during the run" in running.finish().error
    assert not fresh.has("work/train/bios-clp-*")


def test_ctrl_c_is_called_an_interruption(fresh):
    with fresh.started(*SNAKEMAKE) as running:
        running.wait_until(lambda: fresh.has("work/logs/prepare/*"))
        running.signal(signal.SIGINT)
        outcome = running.finish()
    assert outcome.status == 130 and "Interrupted" in outcome.output
    assert "memory" not in outcome.output and "Traceback" not in outcome.output
