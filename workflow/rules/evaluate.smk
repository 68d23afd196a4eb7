rule evaluate_method:
    """Score the chosen candidate on the test split."""
    input:
        settings=settings_of("evaluate"),
        choice="results/train/{dataset}/{method}/seed{seed}/choice.json",
        logits=planned("evaluate", "results/train/{dataset}/{method}/seed{seed}/candidate{n}/test.npy"),
    output:
        multiext(
            "results/evaluate/{dataset}/{method}/seed{seed}/",
            "result.json",
            "predictions.parquet",
            "validation.parquet",
            "recalls.parquet",
            "affected.parquet",
            "probes.parquet",
        ),
    log:
        "work/logs/evaluate/{dataset}/{method}/seed{seed}.log",
    localrule: True
    run:
        execute("evaluate", wildcards, threads)
