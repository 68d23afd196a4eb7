# See docs/cluster.md. profiles/default also applies, and wins where both set a key.
executor: slurm
jobs: 50
# Each retry asks for 1.5 times the memory and twice the time.
retries: 2
# One failed job must not waste the night.
keep-going: true
latency-wait: 60
# Only for a cluster without accounting. squeue cannot see a hidden partition or an expired job, and then waits for ever.
# slurm-status-command: squeue

# Short jobs queue together. Each takes the one `turn` of its SLURM job, so they run one after another on one GPU.
groups: [train_candidate=train, smooth=smooth]
group-components: [train=8, smooth=8]
resources: [turn=1]
set-resource-scopes: [turn=local]

# Your cluster's names go here.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: gpu
# set-resources:
#   prepare:
#     slurm_partition: cpu
