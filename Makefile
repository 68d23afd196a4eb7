PYTHON ?= python3
STUDY ?=
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/.installed
SNAKEMAKE := .venv/bin/snakemake --cores all --quiet rules progress host
PYTEST := OMP_WAIT_POLICY=passive .venv/bin/pytest --numprocesses 2 --dist loadfile

.PHONY: run test lint theory scenarios slurm rehearsal bench gpu install

run: $(INSTALLED)
	$(SNAKEMAKE) $(if $(STUDY),--config study=$(STUDY))

test: $(INSTALLED)
	$(PYTEST)

lint: $(INSTALLED)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/snakemake --lint

theory: $(INSTALLED)
	.venv/bin/snakemake theory --cores 1 --quiet rules progress host

scenarios: $(INSTALLED)
	$(PYTEST) -m scenario --dist load

slurm: $(INSTALLED)
	.venv/bin/pytest -m slurm

rehearsal: $(INSTALLED)
	.venv/bin/python -m benchmarks.rehearsal

# Without the constraints, as OpenVINO needs an older numpy.
bench: $(INSTALLED)
	.venv/bin/pip install --quiet --editable '.[bench]'
	GLIF_BENCH_DATA="$(DATA)" .venv/bin/python -m benchmarks $(ONLY)

# With the node's own Python, as a GPU node may have no network to install from.
gpu:
	$(PYTHON) -c 'import sys, torch; sys.exit(0 if torch.cuda.is_available() else "torch sees no GPU here.")'
	HF_HUB_OFFLINE=1 $(PYTHON) -m pytest -q tests/test_gpu*.py
	HF_HUB_OFFLINE=1 $(PYTHON) -m benchmarks.gpu

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
