"""What the report calls each metric and each method, and how it explains them. docs/report.md has the definitions."""

from typing import NamedTuple


class Column(NamedTuple):
    header: str
    #: 1 if more is better, and -1 if less is.
    better: int
    meaning: str


COLUMNS = {
    "flips": Column("flips", -1, "Test texts with a swap whose label changes under at least one swap."),
    "flips_never_listed": Column("never-listed flips", -1, "Flips under swaps to identities that no list holds."),
    "probes_changed": Column(
        "probes changed", -1, "Harmless sentences about an identity that get another label than their neutral twin."
    ),
    "probes_flagged": Column("probes flagged", -1, "Those harmless sentences that get the positive class."),
    "fair_accuracy": Column("fair acc.", 1, "Balanced accuracy on each text together with its swaps."),
    "balanced_accuracy": Column("bal. acc.", 1, "Mean recall over classes, on the texts as they are."),
    "balanced_accuracy_swapped": Column("acc. swapped", 1, "Balanced accuracy on the texts that have a swap."),
    "group_balanced_accuracy": Column("equal groups", 1, "Balanced accuracy with equal groups in each class."),
    "worst_group_accuracy": Column("worst group", 1, "Each class's lowest recall among the groups, averaged."),
    "tpr_gap": Column("TPR gap", -1, "The gap in recall between groups, as a root mean square over classes."),
    "tnr_terms": Column("TNR terms", 1, "Negative texts that hold a term and are not flagged, averaged over terms."),
    "tpr_terms": Column("TPR terms", 1, "Positive texts that hold a term and are flagged, averaged over terms."),
    "tnr_annotations": Column("TNR annot.", 1, "The true-negative rate, averaged over annotated identities."),
    "tpr_annotations": Column("TPR annot.", 1, "The true-positive rate, averaged over annotated identities."),
    "consistency": Column("consistency", 1, "Test texts that get the same label as all their swaps."),
    "consistency_unseen": Column("unseen terms", 1, "Consistency under swaps to listed terms kept from training."),
    "domain_distance": Column("domain dist.", -1, "How far apart the network keeps the two domains."),
    "inconsistency_removed": Column("flips removed", 1, "The share of the reference's flips that are gone."),
    "precision": Column("precision", 1, "Flagged texts that are positive."),
    "recall": Column("recall", 1, "Positive texts that are flagged."),
    "false_positive_rate": Column("FPR", -1, "The false-positive rate: negative texts that are flagged."),
    "auc": Column("AUC", 1, "The chance that a positive text outscores a negative one."),
    "subgroup_auc": Column("subgroup AUC", 1, "The AUC among the texts about an identity, averaged over identities."),
    "bpsn_auc": Column("BPSN AUC", 1, "Low if an identity's negative texts outscore the others' positive ones."),
    "bnsp_auc": Column("BNSP AUC", 1, "Low if an identity's positive texts score below the others' negative ones."),
    "calibration_error": Column("calib. error", -1, "How far the stated probabilities are from the observed rates."),
}

#: By the method's file: its name in print, and what it does.
METHODS = {
    "baseline": ("Baseline", "A small network on the encoder's features, trained on the labels alone."),
    "tuned": ("Tuned", "The encoder and a head, trained together on the labels alone."),
    "anchor": ("Anchor", "Trains the encoder too, to answer alike for a text, its swaps and its neutral twin."),
    "glif": ("GLIF", "Smooths the scores of a whole set of texts over a graph of similar ones. It leaves no model."),
    "glif_nrw": ("GLIF-NRW", "GLIF with a graph that is normalised by each text's number of neighbours."),
    "sensei": ("SenSeI", "Penalises the largest change that an adversary finds along the directions of swaps."),
    "sensr": ("SenSR", "Trains on the worst version of each text along the directions of swaps."),
    "clp": ("CLP", "Counterfactual logit pairing: penalises the gap between the scores of a text and of its swap."),
    "dann": ("DANN", "Learns a representation from which an adversary cannot tell two domains apart."),
    "vada": ("VADA", "DANN, with a penalty for answers that change under small perturbations."),
    "wda": ("WDA", "Draws two domains' representations together by their transport distance."),
    "control": ("Control", "The network and batches of the domain adaptation methods, with no alignment."),
    "kernel": ("Kernel", "Penalises different scores for training and target texts that are near each other."),
    "importance": ("Importance weighting", "Weights each training text by how typical it is of the target texts."),
    "augment": ("Augmentation", "Trains on the swaps too, each with its text's label."),
    "project": ("Projection", "Removes from the features the directions along which swaps move a text."),
    "leace": ("LEACE", "Erases from the features what a linear model could tell of the identity."),
    "groupdro": ("Group DRO", "Gives most weight to the class and group with the highest loss."),
    "blind": ("Blinding", "Replaces each listed word by one placeholder."),
    "shrink": ("Shrink", "CLP on features that are shrunk along the directions of swaps."),
    "veil": ("Veil", "Hides listed words and their neighbours from the encoder, and shrinks what shows through."),
}


def display_name(method: str) -> str:
    return METHODS[method][0] if method in METHODS else method


def explained(module: str) -> str:
    if module.startswith("glif_pipeline.") and (file := module.rpartition(".")[2]) in METHODS:
        return METHODS[file][1]
    return f"Your own method, in {module.replace('.', '/')}.py."
