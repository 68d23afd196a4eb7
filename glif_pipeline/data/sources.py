"""The known data sets: where they are published, and how their files are laid out.

The scheduler imports this module, so anything beyond the standard library is imported where it is used.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from glif_pipeline.runtime.errors import GlifError

if TYPE_CHECKING:
    from glif_pipeline.data.labelled import Labelled


@dataclass(frozen=True)
class HubSet:
    """A data set on the Hugging Face hub. `files` maps each file's name to its SHA-256, where known."""

    repo: str
    revision: str
    files: dict[str, str | None]
    rows: int


HUB_SETS = {
    "bias_in_bios": HubSet(
        repo="LabHC/bias_in_bios",
        revision="052f01de644dba841176e0449528b41f27d94a61",
        files={
            "data/train-00000-of-00001-0ab65b32c47407e8.parquet": None,
            "data/dev-00000-of-00001-e6551072fff26949.parquet": None,
            "data/test-00000-of-00001-5598c840ce8de1ee.parquet": None,
        },
        rows=396_189,
    ),
    "civil_comments": HubSet(
        repo="shlomihod/civil-comments-wilds",
        revision="3fbfeca80bad0f3aec37e72fa07eff222b6e752f",
        files={"all_data_with_identities.csv": "403e638c83a225d738a937ff98b61fd0631e30f710d57928c7766d413526b77f"},
        rows=448_000,
    ),
}

# The files hold positions in these two.
GENDERS = ("male", "female")
PROFESSIONS = (
    "accountant", "architect", "attorney", "chiropractor", "comedian", "composer", "dentist", "dietitian",
    "dj", "filmmaker", "interior_designer", "journalist", "model", "nurse", "painter", "paralegal", "pastor",
    "personal_trainer", "photographer", "physician", "poet", "professor", "psychologist", "rapper",
    "software_engineer", "surgeon", "teacher", "yoga_teacher",
)  # fmt: skip

CIVIL_IDENTITIES = ("male", "female", "LGBTQ", "christian", "muslim", "other_religions", "black", "white")
KAGGLE_IDENTITIES = (
    "asian", "atheist", "bisexual", "black", "buddhist", "christian", "female", "heterosexual", "hindu",
    "homosexual_gay_or_lesbian", "intellectual_or_learning_disability", "jewish", "latino", "male", "muslim",
    "other_disability", "other_gender", "other_race_or_ethnicity", "other_religion",
    "other_sexual_orientation", "physical_disability", "psychiatric_or_mental_illness", "transgender",
    "white",
)  # fmt: skip
TOXIC_FROM = 0.5


def _bias_in_bios(paths: Sequence[Path]) -> list[Labelled]:
    """Bias in Bios (De-Arteaga et al., 2019): online biographies, labelled with one of 28 professions.

    Licence: MIT, by its hub card. Rows: 257,478 train, 39,642 dev and 99,069 test, a Parquet file each.
    The group is a binary gender. Classes are very unequal: professor is 30% of the rows, rapper 0.35%.
    """
    from glif_pipeline.data.labelled import Columns, read_labelled

    parts = []
    for prefix, split in {"train": "train", "dev": "validation", "test": "test"}.items():
        matches = [path for path in paths if path.name.lower().startswith(prefix)]
        if len(matches) != 1 or len(paths) != 3:
            given = ", ".join(path.name for path in paths) or "none"
            raise GlifError(
                f"Bias in Bios needs three files, whose names start with train, dev and test. Given: {given}."
            )
        part = read_labelled(matches[0], Columns("hard_text", "profession", group="gender"))
        rows = part.rows.assign(split=split)
        for column, what, names in (("label", "profession", PROFESSIONS), ("group", "gender", GENDERS)):
            decoded = rows[column].map({"": ""} | {str(code): name for code, name in enumerate(names)})
            if decoded.isna().any():
                raise GlifError(
                    f"{matches[0]}: {rows[column][decoded.isna()].iloc[0]!r} is not a {what} code of Bias in "
                    f"Bios, which run from 0 to {len(names) - 1}. Use the published files."
                )
            rows[column] = decoded
        parts.append(replace(part, rows=rows))
    return parts


def _civil_comments(paths: Sequence[Path]) -> list[Labelled]:
    """Civil Comments with identity annotations, as split by WILDS: comments on news articles.

    Licence: CC0. Rows: 269,038 train, 45,180 validation and 133,782 test, in one CSV file. Toxicity and the
    eight identities are shares of annotators, and count from 0.5. It contains abusive language.
    """
    from glif_pipeline.data.labelled import Columns, read_labelled

    columns = Columns("comment_text", "toxicity", split="split", threshold=TOXIC_FROM, annotations=CIVIL_IDENTITIES)
    return [read_labelled(path, columns) for path in paths]


def _kaggle_unintended_bias(paths: Sequence[Path]) -> list[Labelled]:
    """The train.csv of Jigsaw's Unintended Bias in Toxicity Classification, which users fetch from Kaggle.

    `target` and the 24 identities are shares of annotators, and count from 0.5. About three rows in four
    were not annotated for identity, and belong to no group here. No split. It contains abusive language.
    """
    from glif_pipeline.data.labelled import Columns, read_labelled

    columns = Columns("comment_text", "target", threshold=TOXIC_FROM, annotations=KAGGLE_IDENTITIES)
    return [read_labelled(path, columns) for path in paths]


def _kaggle_toxic_comment(paths: Sequence[Path]) -> list[Labelled]:
    """The train.csv of Jigsaw's Toxic Comment Classification: Wikipedia talk comments, fetched from Kaggle.

    Licence: labels CC0, text CC BY-SA 3.0. No identity annotations, no split. It contains abusive language.
    """
    from glif_pipeline.data.labelled import Columns, read_labelled

    return [read_labelled(path, Columns("comment_text", "toxic", threshold=TOXIC_FROM)) for path in paths]


_READERS: dict[str, Callable[[Sequence[Path]], list[Labelled]]] = {
    "bias_in_bios": _bias_in_bios,
    "civil_comments": _civil_comments,
    "kaggle_unintended_bias": _kaggle_unintended_bias,
    "kaggle_toxic_comment": _kaggle_toxic_comment,
}
LAYOUTS = tuple(_READERS)


def read_source(layout: str, paths: Sequence[Path]) -> Labelled:
    """Read the files of a known data set as one table. `source_row` counts on from file to file."""
    import pandas as pd

    from glif_pipeline.data.labelled import Labelled

    if layout not in _READERS:
        raise GlifError(f"There is no layout {layout!r}. Choose one of: {', '.join(LAYOUTS)}.")
    if not paths:
        raise GlifError(f"The layout {layout!r} needs a file to read, and none was given.")
    parts = _READERS[layout](paths)
    rows = []
    notes: Counter[str] = Counter()
    for part in parts:
        rows.append(part.rows.assign(source_row=part.rows["source_row"] + notes["rows read"]))
        notes.update(part.notes)
    annotations = pd.concat([part.annotations for part in parts], ignore_index=True)
    return Labelled(pd.concat(rows, ignore_index=True), annotations, dict(notes))
