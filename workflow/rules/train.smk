# A method's kind decides which rule makes its candidates. Each saves its logits on the validation and test inputs.


rule rewrite:
    """Learn the veil of a method that acts before the encoder, and encode what it changes."""
    input:
        settings=settings_of("rewrite"),
        encoder=planned("rewrite", "work/fetch/{name}", "results/embed/{dataset}/encoder/model.safetensors"),
        texts=planned("rewrite", "results/prepare/{dataset}/inputs.parquet"),
    output:
        multiext("results/train/{dataset}/{method}/seed{seed}/veil{n}/", "veil.json", "features.npy", "places.npy"),
    log:
        "work/logs/train/{dataset}/{method}/seed{seed}/veil{n}.log",
    threads: encoding_threads("rewrite")
    resources:
        mem_mb=memory("rewrite"),
        runtime=minutes("rewrite"),
        gpu=gpus("rewrite"),
    run:
        execute("rewrite", wildcards, threads)


rule train_candidate:
    """Train a network on features. One thread keeps its numbers the same on any number of cores."""
    input:
        settings=settings_of("train"),
        pairs=planned("train", "results/prepare/{dataset}/pairs.parquet"),
        features=planned("train", "results/embed/{dataset}/shard{n}/features.npy"),
        veiled=planned("train", "results/train/{dataset}/{method}/seed{seed}/veil{n}/features.npy"),
    output:
        multiext(
            "results/train/{dataset}/{method}/seed{seed}/candidate{n}/",
            "classifier.safetensors",
            "model.json",
            "validation.npy",
            "test.npy",
        ),
    log:
        "work/logs/train/{dataset}/{method}/seed{seed}/candidate{n}.log",
    wildcard_constraints:
        method=methods_of_kind("features", "rewriting"),
    resources:
        mem_mb=memory("train"),
        runtime=minutes("train"),
        gpu=gpus("train"),
        turn=1,
    run:
        execute("train", wildcards, threads)


rule tune:
    """Train the encoder and a head together."""
    input:
        settings=settings_of("tune"),
        encoder=planned("tune", "work/fetch/{name}"),
        base=planned("tune", "results/train/{dataset}/{method}/seed{seed}/candidate{n}/model/model.safetensors"),
        texts=planned("tune", "results/prepare/{dataset}/inputs.parquet"),
    output:
        multiext(
            "results/train/{dataset}/{method}/seed{seed}/candidate{n}/", "model.json", "validation.npy", "test.npy"
        ),
        multiext("results/train/{dataset}/{method}/seed{seed}/candidate{n}/model/", "model.safetensors", "config.json"),
    log:
        "work/logs/train/{dataset}/{method}/seed{seed}/candidate{n}.log",
    wildcard_constraints:
        method=methods_of_kind("tuning"),
    threads: 8
    resources:
        mem_mb=memory("tune"),
        runtime=minutes("tune"),
        gpu=gpus("tune"),
    run:
        execute("tune", wildcards, threads)


rule smooth:
    """Smooth a trained model's logits with GLIF."""
    input:
        settings=settings_of("smooth"),
        features=planned("smooth", "results/embed/{dataset}/shard{n}/features.npy"),
        base=planned("smooth", "results/train/{dataset}/{method}/seed{seed}/choice.json"),
        logits=planned("smooth", "results/train/{dataset}/{method}/seed{seed}/candidate{n}/test.npy"),
    output:
        multiext(
            "results/train/{dataset}/{method}/seed{seed}/candidate{n}/", "model.json", "validation.npy", "test.npy"
        ),
    log:
        "work/logs/train/{dataset}/{method}/seed{seed}/candidate{n}.log",
    wildcard_constraints:
        method=methods_of_kind("smoothing"),
    resources:
        mem_mb=memory("smooth"),
        runtime=minutes("smooth"),
        gpu=gpus("smooth"),
        turn=1,
    run:
        execute("smooth", wildcards, threads)


rule select:
    """Pick a method's candidate on the validation split. It takes far less time than a queue would."""
    input:
        settings=settings_of("select"),
        logits=planned("select", "results/train/{dataset}/{method}/seed{seed}/candidate{n}/validation.npy"),
        reference=planned("select", "results/train/{dataset}/{method}/seed{seed}/choice.json"),
    output:
        "results/train/{dataset}/{method}/seed{seed}/choice.json",
    log:
        "work/logs/train/{dataset}/{method}/seed{seed}.log",
    localrule: True
    run:
        execute("select", wildcards, threads)
