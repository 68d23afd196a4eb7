rule prepare:
    """Split a data set and make its counterfactuals. It goes first, so that bad data fails early."""
    input:
        settings=settings_of("prepare"),
        tokenizer=planned("prepare", "work/fetch/{name}"),
        data=planned("prepare", "work/download/{name}", "work/generate/{name}"),
        own_data=own_files("prepare"),
    output:
        multiext(
            "results/prepare/{dataset}/",
            "rows.parquet",
            "pairs.parquet",
            "inputs.parquet",
            "mentions.parquet",
            "checks.parquet",
            "annotations.parquet",
            "card.json",
            "overview.json",
        ),
    log:
        "work/logs/prepare/{dataset}.log",
    priority: 1
    resources:
        mem_mb=memory("prepare"),
        runtime=minutes("prepare"),
    run:
        execute("prepare", wildcards, threads)


rule finetune:
    """Fine-tune the encoder on the training split."""
    input:
        settings=settings_of("finetune"),
        encoder=planned("finetune", "work/fetch/{name}"),
        texts=planned("finetune", "results/prepare/{dataset}/inputs.parquet"),
    output:
        multiext("results/embed/{dataset}/encoder/", "model.safetensors", "config.json"),
    log:
        "work/logs/embed/{dataset}/encoder.log",
    threads: 8
    resources:
        mem_mb=memory("finetune"),
        runtime=minutes("finetune"),
        gpu=gpus("finetune"),
    run:
        execute("finetune", wildcards, threads)


rule embed_shard:
    """Encode one shard of the texts and swaps."""
    input:
        settings=settings_of("embed"),
        encoder=planned("embed", "work/fetch/{name}", "results/embed/{dataset}/encoder/model.safetensors"),
        texts=planned("embed", "results/prepare/{dataset}/inputs.parquet"),
    output:
        "results/embed/{dataset}/shard{n}/features.npy",
    log:
        "work/logs/embed/{dataset}/shard{n}.log",
    threads: encoding_threads("embed")
    resources:
        mem_mb=memory("embed"),
        runtime=minutes("embed"),
        gpu=gpus("embed"),
    run:
        execute("embed", wildcards, threads)
