"""Who is affected, and in which direction: what putting each identity into a text does to a model's answer."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def affected(swaps: pd.DataFrame, own: np.ndarray, swapped: np.ndarray, by: str = "target") -> pd.DataFrame:
    """A line for each identity (or, with `by="axis"`, each axis) and class.

    `swaps` has row (its text), kind, axis, source, target, and the columns `before` and `after`: the class numbers
    given to the text and to the swap. `own` and `swapped` are their probabilities, [swaps, classes].

    The result has kind, axis, name and label; `swaps` and `flips`; `raised` and `lowered`, the flips to and from that
    class; and `shift`, with its 95% interval `low` to `high` over `texts`. The shift is how far the class's probability
    lies above its mean over a text and all its swaps, so it does not depend on whom the texts happened to be about.
    """
    swaps, keys, classes = swaps.reset_index(drop=True), ["kind", "name"], range(own.shape[1])
    swaps = swaps.assign(name=swaps[by], changed=swaps["before"] != swaps["after"])
    counts = swaps.groupby(keys).agg({"axis": "first", "row": "size", "changed": "sum"})
    counts = counts.rename(columns={"row": "swaps", "changed": "flips"})

    # A text itself is the version about the identity that its swaps take out.
    texts = swaps.drop_duplicates(["row", "kind", "source"])
    versions = pd.concat([swaps, texts.assign(name=texts["source"] if by == "target" else None)], ignore_index=True)
    scores = pd.DataFrame(np.concatenate([swapped, own[texts.index]]), columns=pd.Index(classes, name="label"))
    shifts = scores - scores.groupby([versions["row"], versions["kind"]]).transform("mean")
    by_text = shifts.groupby([versions[key] for key in (*keys, "row")]).mean().groupby(keys)
    found = pd.DataFrame({"texts": by_text.count().stack(), "shift": by_text.mean().stack()})
    margin = (by_text.sem().stack() * stdtrit(found["texts"] - 1, 0.975)).fillna(1)
    found = found.assign(low=(found["shift"] - margin).clip(-1), high=(found["shift"] + margin).clip(upper=1))

    flips = swaps[swaps["changed"]]
    for name, column in (("raised", "after"), ("lowered", "before")):
        found[name] = flips.groupby([*keys, column]).size().reindex(found.index, fill_value=0)
    found = found.reset_index().join(counts, on=keys)
    found = found.fillna({"axis": found["kind"], "swaps": 0, "flips": 0}).astype({"swaps": int, "flips": int})
    return found[
        ["kind", "axis", "name", "label", "swaps", "flips", "raised", "lowered", "texts", "shift", "low", "high"]
    ]
