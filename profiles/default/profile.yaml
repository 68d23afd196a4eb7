# Snakemake reads this by itself, and it overrides --profile key by key.

# Rules hand their jobs to warm worker processes, so Snakemake need not start one for each.
force-use-threads: true
scheduler: greedy
# The workflow takes a lock of its own, which a kill frees.
nolock: true
rerun-incomplete: true
