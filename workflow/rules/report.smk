rule report_study:
    """Write the tables, the figures and the HTML page."""
    input:
        settings=settings_of("report"),
        corpora=planned("report", "results/prepare/{dataset}/overview.json"),
        scores=planned("report", "results/evaluate/{dataset}/{method}/seed{seed}/result.json"),
    output:
        multiext(
            "results/report/",
            "index.html",
            "tables.txt",
            "summary.csv",
            "differences.csv",
            "frontier.csv",
            "affected.csv",
            "metrics.json",
            "headline.json",
            "recommendation.json",
        ),
        expand("results/report/table{n}.{suffix}", n=range(1, 7), suffix=["md", "csv", "tex"]),
        expand("results/report/figures/{figure}.{suffix}", figure=FIGURES, suffix=["png", "pdf"]),
    log:
        "work/logs/report.log",
    localrule: True
    run:
        execute("report", wildcards, threads)


rule simulate:
    """Simulate the paper's theorems."""
    input:
        settings=settings_of("theory"),
    output:
        "results/theory/checks.json",
        expand("results/theory/{name}.{suffix}", name=SIMULATIONS, suffix=["csv", "png", "pdf"]),
    log:
        "work/logs/theory.log",
    localrule: True
    run:
        execute("theory", wildcards, threads)
