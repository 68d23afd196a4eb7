# Every setting, each in one place. docs/settings.md explains them.
study: demo

# `methods` is a list, `paper` (the paper's nine) or `all`. `steps` and `batch_size` are the training length.
studies:
  demo:
    datasets: [generated_bios, generated_comments]
    methods: [paper, tuned, anchor]
    encoder: sentence-transformers/all-MiniLM-L6-v2
    seeds: 2
    tuning_steps: 70
    steps: 150
    batch_size: 128
  laptop:
    datasets: [bios_sample, toxicity_sample]
    methods: paper
    encoder: sentence-transformers/all-MiniLM-L6-v2
    seeds: 3
    steps: 400
    batch_size: 256
  paper:
    datasets: [bios, toxicity]
    methods: paper
    encoder: google-bert/bert-base-uncased
    finetune: true
    seeds: 10
    steps: 10000
    batch_size: 1000
  # Does enforcing individual fairness help under covariate shift?
  shift:
    datasets: [bios_sample, toxicity_sample]
    methods: [baseline, glif, sensei, sensr, clp, kernel, importance, groupdro]
    shifts: [0, 0.5, 0.9, 1]
    encoder: sentence-transformers/all-MiniLM-L6-v2
    seeds: 3
    steps: 400
    batch_size: 256
  # Does aligning domains make a model individually fair?
  alignment:
    datasets: [bios_sample, toxicity_sample]
    methods: [baseline, dann, vada, wda, dann_swaps, vada_swaps, wda_swaps]
    encoder: sentence-transformers/all-MiniLM-L6-v2
    seeds: 3
    steps: 400
    batch_size: 256
  # What `glif run --data` starts from.
  custom:
    datasets: []
    methods: [tuned, anchor]
    encoder: sentence-transformers/all-MiniLM-L6-v2
    seeds: 1
    steps: 400
    batch_size: 256

datasets:
  generated_bios: {source: generated_bios, rows: 2000, swap: gender_words}
  generated_comments: {source: generated_comments, rows: 2000, swap: dixon}
  bios_sample: {source: bias_in_bios, rows: 20000, swap: gender_words}
  toxicity_sample: {source: civil_comments, rows: 15000, swap: dixon}
  bios: {source: bias_in_bios, swap: gender_words}
  toxicity: {source: civil_comments, swap: dixon}

splits:
  seed: 0
  shares: [0.65, 0.15, 0.2]

swaps:
  training_share: 0.5
  per_text: 8
  max_per_split: 250000

encoding:
  max_length: 128
  revisions:
    sentence-transformers/all-MiniLM-L6-v2: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    google-bert/bert-base-uncased: 86b5e0934494bd15c9632b12f734a8a67f723594
    google/bert_uncased_L-2_H-128_A-2: 30b0a37ccaaa32f332884b96992754e246e48c5f

finetuning:
  epochs: 2
  batch_size: 32
  learning_rate: 3.0e-5
  checkpoint_steps: 500

training:
  learning_rate: 3.0e-4
  hidden: 2000
  metric_rank: 25

# Any method setting may be a list of candidates; `selection` then picks one on the validation split.
methods:
  baseline: {}
  glif: {base: baseline, quantile: 0.96, strength: 20, theta: 1.0e-4}
  glif_nrw: {base: baseline, quantile: 0.96, strength: 30, theta: 1.0e-4}
  sensei: {weight: 0.2, radius: 1, subspace_steps: 2, full_steps: 1, epsilon: 0.25}
  sensr: {weight: 0.6, radius: 1, subspace_steps: 2, full_steps: 1, epsilon: 0.25}
  clp: {weight: 1}
  dann: {domains: groups, weight: 1}
  vada: {domains: groups, weight: 1, vat_weight: 1, vat_radius: 2, entropy_weight: 0.1}
  wda: {domains: groups, weight: 0.03, blur: 0.5}
  control: {domains: groups}
  dann_swaps: {like: dann, domains: counterfactuals}
  vada_swaps: {like: vada, domains: counterfactuals}
  wda_swaps: {like: wda, domains: counterfactuals}
  control_swaps: {like: control, domains: counterfactuals}
  kernel: {weight: 0.1, bandwidth: 0.05}
  importance: {weight: 1, ridge: 1, max_ratio: 10}
  augment: {weight: 0.5}
  project: {}
  leace: {}
  groupdro: {step_size: 0.02}
  blind: {placeholder: person}
  shrink: {pairing: 0.3, shrinkage: 30, noise: 0.5}
  veil: {pairing: 0.1, shrinkage: 2, noise: 0.7, neighbours: 20, max_ending: 3, placeholder: ethnic, rank: 4}
  veil_glif: {like: glif, base: veil, quantile: 0.9}
  tuned: {learning_rate: 1.5e-4, batch_size: 32, steps: 400, min_epochs: 1, max_epochs: 3}
  anchor: {base: tuned, learning_rate: 1.0e-4, pairing: 4, steps: 600, texts_per_step: 5}

selection:
  budget: 8
  max_accuracy_loss: 0.015

evaluation:
  min_group_size: 5
  resamples: 2000

compute:
  device: auto
  precision: auto
