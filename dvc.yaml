# Each stage is the Snakemake target of its name, which reruns only what has changed. This file cannot list a user's
# data or the installed code, so Snakemake is always asked.
stages:
  download:
    desc: Fetch the encoder and the data.
    cmd: env PATH="$DVC_ROOT/.venv/bin:$PATH" snakemake download --cores all --quiet rules progress host
    always_changed: true
    params: [study]
    outs:
      - results/download: {persist: true}
  embed:
    desc: Split the data, make its swaps, and encode both.
    cmd: env PATH="$DVC_ROOT/.venv/bin:$PATH" snakemake embed --cores all --quiet rules progress host
    always_changed: true
    deps: [results/download]
    outs:
      - results/prepare: {persist: true}
      - results/embed: {persist: true}
  train:
    desc: Train every method, and choose among its candidates on validation.
    cmd: env PATH="$DVC_ROOT/.venv/bin:$PATH" snakemake train --cores all --quiet rules progress host
    always_changed: true
    deps: [results/embed]
    outs:
      - results/train: {persist: true}
  evaluate:
    desc: Score every method on the test split.
    cmd: env PATH="$DVC_ROOT/.venv/bin:$PATH" snakemake evaluate --cores all --quiet rules progress host
    always_changed: true
    deps: [results/train]
    outs:
      - results/evaluate: {persist: true}
  report:
    desc: Write the tables, the figures and the page, and log the study to MLflow.
    cmd: env PATH="$DVC_ROOT/.venv/bin:$PATH" snakemake report --cores all --quiet rules progress host
    always_changed: true
    deps: [results/evaluate]
    outs:
      - results/report: {persist: true}
metrics:
  - results/report/headline.json
plots:
  - frontier:
      template: scatter
      x: {results/report/frontier.csv: balanced_accuracy}
      y: {results/report/frontier.csv: consistency}
  - results/report/figures
