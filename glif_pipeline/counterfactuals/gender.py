"""English gender swaps."""

from glif_pipeline.counterfactuals.gender_words import GenderWordSwap


class GenderSwap(GenderWordSwap):
    pass
