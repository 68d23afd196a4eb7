import pandas as pd
import pytest

from glif_pipeline.data.labelled import Columns, read_labelled
from glif_pipeline.data.labels import clean_labels
from glif_pipeline.runtime.errors import GlifError


def read(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_text(content, encoding="utf-8")
    return read_labelled(path, Columns("text", "label", **options))


def with_labels(labels):
    return "text;label\n" + "".join(f"a;{label}\n" for label in labels)


def test_dropped_rows_are_counted_and_the_rest_keep_their_source_row(tmp_path):
    data = read(tmp_path, "id,text,label\n1,NA,x\n2, ,x\n3,b,\n4,,\n\n5,null,None\n")
    assert data.rows.to_dict("list") == {
        "source_row": [0, 4],
        "text": ["NA", "null"],
        "label": ["x", "None"],
        "group": ["", ""],
        "split": ["", ""],
    }
    assert data.notes == {
        "rows read": 5,
        "rows dropped for an empty text": 2,
        "rows dropped for a missing label": 1,
    }
    assert data.annotations.shape == (2, 0)


@pytest.mark.parametrize(
    ("labels", "names", "merged"),
    [
        (["nurse", "Nurse", "Nurse", " NURSE ", "dj"], ["Nurse"] * 4 + ["dj"], 2),
        (["yoga  teacher", "yoga\xa0teacher "], ["yoga teacher"] * 2, 1),
        (["1.0", "1", "0,0", "-2", "01"], ["1", "1", "0", "-2", "01"], 1),
        (["b", "B"], ["B", "B"], 1),
        (["B", "b"], ["B", "B"], 1),
    ],
)
def test_spellings_of_a_label_are_merged(tmp_path, labels, names, merged):
    data = read(tmp_path, with_labels(labels))
    assert data.rows["label"].tolist() == names
    assert data.notes["labels merged that differ only in case or spaces"] == merged


@pytest.mark.parametrize(
    ("column", "cells", "options", "labels"),
    [
        ("label", "a b NA NaN null #N/A n/a -1", {}, "a b _ _ _ _ _ _"),
        ("label", "racism sexism none", {}, "racism sexism none"),
        ("label", "0 1 None -100", {}, "0 1 _ _"),
        ("label", "0 1 2 -1.0", {}, "0 1 2 _"),
        ("label", "-1 1 nan", {}, "-1 1 _"),
        ("label", "-2 -1 0 1", {}, "-2 -1 0 1"),
        ("toxic", "-1 0 1", {}, "_ 0 1"),
        ("Sentiment", "-1 0 1", {}, "-1 0 1"),
        ("label", "-1 0 1 NA", {"unlabelled": [-1]}, "_ 0 1 _"),
        ("label", "-1 0 1 NA", {"keep": ["-1"]}, "-1 0 1 _"),
        ("label", "EU NA skip", {"keep": ["NA"], "unlabelled": ["Skip"]}, "EU NA _"),
        ("label", "0.2 0.9 -1 NaN", {"threshold": 0.5}, "0 1 _ _"),
        ("label", "-0.2 0.9 -1", {"threshold": 0.5}, "0 1 0"),
        ("label", "-1 0 1", {"threshold": 0}, "0 1 1"),
        ("label", "NA null", {}, "_ _"),
    ],
)
def test_markers_of_no_label_are_told_from_classes(column, cells, options, labels):
    found = clean_labels(pd.Series(cells.split(), name=column), **options)
    assert found.replace("", "_").tolist() == labels.split()


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_minus_one_beside_0_and_1_is_asked_about(tmp_path, threshold):
    with pytest.raises(GlifError, match="--keep-labels=-1, or --unlabelled=-1"):
        read(tmp_path, with_labels([-1, 0, 1]), threshold=threshold)


def test_unlabelled_rows_are_dropped_and_counted_by_their_marker(tmp_path):
    data = read(tmp_path, with_labels([-1, 0, "NA", 1, -1]), unlabelled=("-1",))
    assert data.rows["source_row"].tolist() == [1, 3]
    assert data.notes == {"rows read": 5, "rows dropped as unlabelled (-1)": 2, "rows dropped as unlabelled (NA)": 1}


def test_groups_are_merged_and_may_be_unknown(tmp_path):
    data = read(tmp_path, "text,label,sex\na,x,F\nb,x,f \nc,y,F\nd,y, \ne,y,\n", group="sex")
    assert data.rows["group"].tolist() == ["F", "F", "F", "", ""]
    assert data.notes == {
        "rows read": 5,
        "groups merged that differ only in case or spaces": 1,
        "rows with no group": 2,
    }


@pytest.mark.parametrize(("threshold", "labels"), [(0.5, ["0", "0", "1", "1"]), (0.0, ["1"] * 4)])
def test_a_score_is_positive_from_the_threshold(tmp_path, threshold, labels):
    data = read(tmp_path, with_labels(["0", "0,49", "0,5", "1", ""]), threshold=threshold)
    assert data.rows["label"].tolist() == labels


@pytest.mark.parametrize("scores", [["0", "0.25", "1"], ["0", "0,25", "NA"], ["0", "1e-05", "1"]])
def test_scores_without_a_threshold_point_to_the_option(tmp_path, scores):
    with pytest.raises(GlifError, match=r"data row 2.*--threshold"):
        read(tmp_path, with_labels(scores))


def test_a_word_among_scores_is_named_by_its_row_in_the_file(tmp_path):
    with pytest.raises(GlifError, match=r"table\.csv.*data row 3: 'high'"):
        read(tmp_path, with_labels(["", "0.1", "high"]), threshold=0.5)


def test_the_usual_names_of_splits_are_accepted(tmp_path):
    names = ["Train", "TRAINING", "val", " dev", "Valid", "validation", "test"]
    data = read(tmp_path, "text,label,part\n" + "".join(f"a,x,{name}\n" for name in names), split="part")
    assert data.rows["split"].tolist() == ["train"] * 2 + ["validation"] * 4 + ["test"]


@pytest.mark.parametrize("name", ["holdout", ""])
def test_an_unknown_split_is_refused(tmp_path, name):
    with pytest.raises(GlifError, match=f"data row 2: '{name}' is not a split"):
        read(tmp_path, f"text,label,part\na,x,train\nb,x,{name}\n", split="part")


def test_annotations_count_from_one_half_and_follow_their_rows(tmp_path):
    data = read(
        tmp_path,
        "text,label,deaf,old\n,x,1,1\na,x,0.5,FALSE\nb,x,0.4,true\nc,x,,\n",
        annotations=("deaf", "old"),
    )
    assert data.annotations.to_dict("list") == {"deaf": [True, False, False], "old": [False, True, False]}
    assert data.annotations.index.equals(data.rows.index)


def test_limits_on_classes_and_groups(tmp_path):
    assert read(tmp_path, with_labels(range(1000))).rows["label"].nunique() == 1000
    with pytest.raises(GlifError, match="1,001 classes"):
        read(tmp_path, with_labels(range(1001)))
    with pytest.raises(GlifError, match="101 groups"):
        read(tmp_path, "text,label,id\n" + "".join(f"a,x,{i}\n" for i in range(101)), group="id")


def test_a_table_with_no_usable_row_is_refused(tmp_path):
    with pytest.raises(GlifError, match="No row has both"):
        read(tmp_path, "text,label\na,\n,x\n")


def test_one_column_cannot_have_two_roles(tmp_path):
    with pytest.raises(GlifError, match="'label' is named twice"):
        read(tmp_path, with_labels("xy"), group="Label")
