# On the submitting host, so that compute nodes can be offline. Downloads stay out of results/, which DVC shares.


rule fetch:
    """Fetch the encoder's weights."""
    input:
        settings=settings_of("fetch"),
    output:
        directory("work/fetch/{name}"),
    log:
        "work/logs/fetch/{name}.log",
    localrule: True
    run:
        execute("fetch", wildcards, threads)


rule download_data:
    """Download a data set."""
    input:
        settings=settings_of("download"),
    output:
        directory("work/download/{name}"),
    log:
        "work/logs/download/{name}.log",
    localrule: True
    run:
        execute("download", wildcards, threads)


rule generate:
    """Generate a data set."""
    input:
        settings=settings_of("generate"),
    output:
        directory("work/generate/{name}"),
    log:
        "work/logs/generate/{name}.log",
    localrule: True
    run:
        execute("generate", wildcards, threads)


rule sources:
    """List what was fetched, with its revisions and checksums."""
    input:
        settings=settings_of("sources"),
        downloads=planned("sources", "work/fetch/{name}", "work/download/{name}", "work/generate/{name}"),
    output:
        "results/download/sources.json",
    log:
        "work/logs/download.log",
    localrule: True
    run:
        execute("sources", wildcards, threads)
