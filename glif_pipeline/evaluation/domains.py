"""The distance between an alignment method's two domains, on held-out rows."""

import numpy as np
import torch

from glif_pipeline.data.corpus import View
from glif_pipeline.evaluation.domain_distance import balanced_sample, energy_ratio
from glif_pipeline.methods.shared.alignment import group_domains
from glif_pipeline.training.inductive import Fitted


def domain_distance(fitted: Fitted, domains: str, view: View, split: str) -> float | None:
    corpus = view.corpus
    inputs, labels = corpus.rows["input"].to_numpy(), torch.tensor(corpus.rows["label"].to_numpy())
    if domains == "counterfactuals":
        pairs = view.pairs(split)
        if pairs.empty:
            return None
        pairs = pairs.iloc[balanced_sample(labels[pairs["row"].tolist()]).numpy()]
        sides = [inputs[pairs["row"]], pairs["input"].to_numpy()]
    else:
        groups = torch.tensor(np.where(view.usable(), corpus.rows["group"], -1))
        here, train = (torch.tensor(corpus.in_split(name)) for name in (split, "train"))
        masks = [mask & here for mask in group_domains(groups, groups[train])]
        if not all(mask.any() for mask in masks):
            return None
        sides = [inputs[balanced_sample(labels, mask).numpy()] for mask in masks]
    device = fitted.network.first.weight.device
    source, target = (fitted.network.split_forward(fitted.scaler(fitted.features[s]).to(device))[0] for s in sides)
    return energy_ratio(source, target)
