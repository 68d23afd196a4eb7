import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from glif_pipeline.cli.tables import check_target
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.tables import limits
from glif_pipeline.tables.formats import estimate_rows
from glif_pipeline.tables.reading import (
    check_writable,
    read_rows,
    read_table,
    read_text,
    spreadsheet_safe,
    to_numbers,
    write_table,
)

FORMATS = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"]
WANTED = ["text", "label"]
AWKWARD = pd.DataFrame(
    {
        "text": [
            "NA",
            "null",
            "007",
            'a "b", c; d|e\tf',
            "two\nlines",
            "Málaga 東京 🙂",
            "",
            "#N/A",
            "_x000A_\x0b",
        ],
        "label": ["a", "None", "1", "nan", "", "b", "c", "d", "e"],
    }
)


def read(tmp_path, content, columns=WANTED, name="table.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, columns, **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz", ".zip", ".zst"])
@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_back_what_was_written(tmp_path, kind, compression):
    path = tmp_path / f"table.{kind}{compression}"
    write_table(AWKWARD, path)
    assert_frame_equal(read_table(path, WANTED), AWKWARD)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "xlsx"])
def test_typed_cells_become_the_text_of_a_csv(tmp_path, kind):
    typed = pd.DataFrame({"whole": [1, 2, 3], "real": [1.0, 0.25, None], "flag": [True, False, True]})
    write_table(typed, path := tmp_path / f"table.{kind}")
    expected = {"whole": ["1", "2", "3"], "real": ["1", "0.25", ""], "flag": ["True", "False", "True"]}
    assert read_table(path, list(typed)).to_dict("list") == expected


def test_parquet_types_keep_their_values(tmp_path):
    typed = {
        "single": np.array([0.7, 1], dtype="float32"),
        "long": pd.array([2**60 + 1, None], dtype="Int64"),
        "coded": pd.Categorical(["a", None]),
        "raw": [b"caf\xc3\xa9", None],
    }
    pd.DataFrame(typed, index=[7, 3]).to_parquet(path := tmp_path / "table.parquet")
    expected = {"single": ["0.7", "1"], "long": [str(2**60 + 1), ""], "coded": ["a", ""], "raw": ["café", ""]}
    assert_frame_equal(read_table(path, list(typed)), pd.DataFrame(expected))


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"a, b; c\nd",x\ne,y',
        'text;label\n"a, b; c\nd";x\ne;y\n',
        'text\tlabel\n"a, b; c\nd"\tx\ne\ty\n',
        'text|label\n"a, b; c\nd"|x\ne|y\n',
        'sep=;\ntext;label\n"a, b; c\nd";x\ne;y\n',
        '\ufeff"text","label"\r\n"a, b; c\r\nd",x\r\ne,y\r\n',
        'text,label\r"a, b; c\rd",x\re,y\r',
        '\n\ntext,label\n\n"a, b; c\nd",x\n,\n  \ne,y\n\n',
        'Export of text, March\n\ntext;label\n"a, b; c\nd";x\ne;y\n',
        'Export,,\n LABEL ,"row\nid",Text\xa0\nx,1,"a, b; c\nd"\ny,2,e\n',
        'text,label\n"a, b; c\nd",x,\ne,y,\n',
        'text,label\r\r\n"a, b; c\nd",x,\r\r\ne,y,\r\r\n',
        'text,label,\n"a, b; c\nd",x\ne,y\n',
        'label, text\nx, "a, b; c\nd"\ny, e\n',
    ],
)
def test_however_a_csv_was_saved_it_reads_the_same(tmp_path, content):
    assert_frame_equal(read(tmp_path, content), pd.DataFrame({"text": ["a, b; c\nd", "e"], "label": ["x", "y"]}))


@pytest.mark.parametrize("kind", FORMATS)
def test_line_ends_inside_a_text_read_alike_in_every_format(tmp_path, kind):
    write_table(pd.DataFrame({"text": ["a\r\nb", "a\rb"]}), path := tmp_path / f"table.{kind}")
    assert read_table(path, ["text"])["text"].tolist() == ["a\nb", "a\nb"]


def test_a_megabyte_long_cell_is_read_whole(tmp_path):
    text = "word, word\n" * 100_000
    assert read(tmp_path, f'text,label\n"{text}",x\nb,y\n')["text"].tolist() == [text, "b"]


def test_a_long_file_keeps_every_row_in_order(tmp_path):
    frame = read(tmp_path, "text,label\n" + "".join(f"{i},x\n" for i in range(25_000)))
    assert frame["text"].astype(int).tolist() == frame.index.tolist() == list(range(25_000))


def test_a_single_column_needs_no_quotes_around_commas(tmp_path):
    assert read(tmp_path, 'text\na, b; c\n"d, e"\n', ["text"])["text"].tolist() == ["a, b; c", "d, e"]


@pytest.mark.parametrize("kind", FORMATS)
def test_only_rows_that_are_blank_in_every_column_are_dropped(tmp_path, kind):
    frame = pd.DataFrame({"id": ["1", None, "3", "4"], "text": ["a", " ", None, "b"]})
    write_table(frame, path := tmp_path / f"table.{kind}")
    assert_frame_equal(read_table(path, ["text"]), pd.DataFrame({"text": ["a", "", "b"]}))


@pytest.mark.parametrize("kind", FORMATS)
def test_other_columns_keep_their_order_names_and_values(tmp_path, kind):
    frame = pd.DataFrame({"Row ID": ["007", "008"], " TEXT": ["a", "b"], "Count": [1, 2]})
    write_table(frame, path := tmp_path / f"table.{kind}")
    kept = read_table(path, ["text"], optional=["absent"], keep_others=True)
    counts = ["1", "2"] if kind in ("csv", "tsv") else [1, 2]
    assert list(kept.to_dict("list").items()) == [
        ("Row ID", ["007", "008"]),
        ("text", ["a", "b"]),
        ("Count", counts),
    ]
    assert list(read_table(path, ["text"], optional=["absent", "count"])) == ["text", "count"]


def test_the_sheet_and_header_are_found_by_the_column_names(tmp_path):
    rows = [["Export"], [], [None, "Label", "Text "], [None, 1, "=== a heading"], [], [None, 2.0, "b"]]
    frame = read(tmp_path, workbook(notes=[["Read me"]], data=rows), name="table.xlsx", keep_others=True)
    assert frame.to_dict("list") == {"label": ["1", "2"], "text": ["=== a heading", "b"]}


def test_a_formula_gives_its_saved_result(tmp_path):
    plain = zipfile.ZipFile(io.BytesIO(workbook(data=[WANTED, ["a", 1], ["b", "=1+1"], ["c", 3]])))
    with zipfile.ZipFile(path := tmp_path / "table.xlsx", "w") as saved:
        for name in plain.namelist():
            saved.writestr(name, plain.read(name).replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>"))
    assert read_table(path, WANTED)["label"].tolist() == ["1", "2", "3"]


def test_json_lines_may_lack_keys_and_spell_them_differently(tmp_path):
    frame = read(tmp_path, '{"text": "a"}\n\n{"Label ": 1, "TEXT": "b"}\n', name="table.jsonl")
    assert frame.to_dict("list") == {"text": ["a", "b"], "label": ["", "1"]}


BROKEN = [
    ("t.csv", "", "is empty"),
    ("t.csv", "\n \n", "is empty"),
    ("t.csv", "text,label\n", "no rows"),
    (
        "t.csv",
        "id;text;lable\n1;a, b;x\n",
        r"no column 'label' \(did you mean 'lable'.*'id', 'text', 'lable'",
    ),
    ("t.csv", "Export\nbody,class\na,x\n", "columns are: 'body', 'class'"),
    ("t.csv", "text,label,Text\na,x,b\n", "line 1: duplicate column 'text'"),
    ("t.csv", 'Export\ntext,label\n"a\nb",x\nc, d,y\n', "line 5: the header has 2 cells and this row 3"),
    ("t.csv", "text,label\na,x\nb\n", "line 3: the header has 2 cells and this row 1"),
    ("t.csv", "text,label\na,x\nb, c,\n", "line 3: the header has 2 cells and this row 3"),
    ("t.csv", 'text,label\na,x\n"b,y\nc,z\n', "line 3: a double quote"),
    ("t.csv", 'text,label\n"a,x\n"b",y\n', "line 2: a double quote"),
    ("t.csv", "text,label\na,x\ntext,label\nb,y\n", "line 3: the header appears again"),
    ("t.csv", "He left.,0\nShe left.,1\n", "has no header"),
    ("t.tsv", 'text\tlabel\nz\t1\n"a\t0\nb\t1\nc"\t0\n', "line 3: .*fits both readings"),
    ("t.tsv", 'text\tlabel\n"a" b\t0\nc\n', "line 3: the header has 2 cells"),
    ("t.csv.gz", gzip.compress(b"text,label\na,x\n")[:-9], "cut short"),
    ("t.jsonl", '{"text": "a", "label": 1}\n{"text": "b"\n', "line 2 is not valid JSON"),
    ("t.json", '[\n["a", 1]]', "line 2 is not a JSON object"),
    ("t.json", '[{"text": "a", "label": 1},', "cut short"),
    ("t.jsonl", '{"text": "a", "text": "b", "label": 1}', "line 1.*duplicate column 'text'"),
    ("t.jsonl", '{"text": "a", "label": [1, 2]}', "data row 1.*is a list"),
    ("t.parquet", "text,label\na,x\n", "not the format"),
    ("t.xlsx", "text,label\na,x\n", "not the format"),
    ("t.xlsx", workbook(a=[WANTED, ["a", "x"]], b=[WANTED, ["b", "y"]]), "sheets 'a', 'b'"),
    ("t.xlsx", workbook(a=[["Export"], ["texts", "label"], ["a", "x"]]), "did you mean 'texts'"),
    ("t.xls", "text,label\na,x\n", "Cannot tell the format"),
]


@pytest.mark.parametrize(("name", "content", "message"), BROKEN, ids=[case[2] for case in BROKEN])
def test_broken_input_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(GlifError, match=message):
        read(tmp_path, content, name=name)


def test_a_title_that_could_be_the_header_is_not_guessed(tmp_path):
    with pytest.raises(GlifError, match="line 1 and line 2"):
        read(tmp_path, "Text\ntext,label\na,x\n", ["text"])


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz", "zip", "zst"])
def test_a_truncated_archive_is_never_read_in_part(tmp_path, compression):
    path = tmp_path / f"table.csv.{compression}"
    write_table(pd.DataFrame({"text": np.arange(30_000)}), path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(GlifError, match="cut short"):
        read_table(path, ["text"])


def test_an_archive_must_hold_one_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("train.csv", "text\na\n")
        archive.writestr("__MACOSX/._train.csv", "")
    assert read_table(path, ["text"])["text"].tolist() == ["a"]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("test.csv", "text\nb\n")
    with pytest.raises(GlifError, match=r"train\.csv, test\.csv"):
        read_table(path, ["text"])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GlifError, match=r"no file .*absent\.csv"):
        read_table(tmp_path / "absent.csv", WANTED)


def test_formulas_stay_text_in_csv(tmp_path):
    frame = pd.DataFrame({"=name": ["=1+1", "+a", "-2+3", "@b", "\tc", "-2.5", "+1e3", "a=b"], "score": -1.5})
    expected = ["'=1+1", "'+a", "'-2+3", "'@b", "'\tc", "-2.5", "+1e3", "a=b"]
    assert spreadsheet_safe(frame).to_dict("list") == {"'=name": expected, "score": [-1.5] * 8}
    assert frame.iloc[0, 0] == "=1+1"
    write_table(frame, path := tmp_path / "table.csv")
    assert read_table(path, ["=name"])["=name"].tolist() == frame["=name"].tolist()


def test_formulas_stay_text_in_xlsx(tmp_path):
    write_table(pd.DataFrame({"=name": ["=1+1", "#REF!"]}), path := tmp_path / "table.xlsx")
    cells = [(cell.value, cell.data_type) for (cell,) in openpyxl.load_workbook(path).active]
    assert cells == [("=name", "s"), ("=1+1", "s"), ("#REF!", "s")]


def test_json_lines_keep_small_numbers_and_nested_values(tmp_path):
    frame = pd.DataFrame({"p": [1e-30, np.nan], "tags": [["a", "b"], {"c": 1}]})
    write_table(frame, path := tmp_path / "table.jsonl")
    written = [json.loads(line) for line in path.read_text().splitlines()]
    assert written == [{"p": 1e-30, "tags": ["a", "b"]}, {"p": None, "tags": {"c": 1}}]


def test_a_column_of_numbers_and_text_can_be_written_as_parquet(tmp_path):
    write_table(pd.DataFrame({"id": [1, "b"], "p": [0.5, 1.0]}), path := tmp_path / "table.parquet")
    assert pd.read_parquet(path).to_dict("list") == {"id": ["1", "b"], "p": [0.5, 1.0]}


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    write_table(AWKWARD, path := tmp_path / "table.xlsx")
    with pytest.raises(GlifError, match="40,000 characters"):
        write_table(pd.DataFrame({"text": ["a" * 40_000]}), path)
    assert_frame_equal(read_table(path, WANTED), AWKWARD)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "message"), [("out.doc", "format"), ("absent/out.csv", "does not exist")])
def test_an_unwritable_path_is_refused_early(tmp_path, name, message):
    with pytest.raises(GlifError, match=message):
        check_writable(tmp_path / name)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0", " 1 ", "", "1e-3", "-.5", "+2.", "1.234"], [0, 1, np.nan, 0.001, -0.5, 2, 1.234]),
        (["0,5", "1,234", "−2,5E-1"], [0.5, 1.234, -0.25]),
        (["0,125", "0.5"], [0.125, 0.5]),
    ],
)
def test_to_numbers(cells, numbers):
    np.testing.assert_array_equal(to_numbers(pd.Series(cells), "score"), np.array(numbers), strict=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "high"],
        ["1", "nan"],
        ["1", "1e999"],
        ["1", "1,234"],
        ["0.5", "1,234"],
        ["0,5", "1.234"],
        ["1", "1,234.5"],
    ],
)
def test_to_numbers_names_the_row_and_value(cells):
    with pytest.raises(GlifError, match=f"'score', data row 2: '{cells[1]}'"):
        to_numbers(pd.Series(cells), "score")


@pytest.mark.parametrize(
    "content",
    [
        "id,type,body\n1,photo,He left.\n2,photo,She left.\n3,text,He is a nurse.\n4,photo,She is a surgeon.\n",
        "id;type;body\n\n1;text;a\n\n2;photo;b\n",
        ",type,body\n0,text,a\n1,photo,b\n",
        'id,body\n1,"a; text; b"\n2,"c; d; e"\n',
        'id,body\n1,"a\ntext\nb"\n2,c\n',
        "body\nhello\ntext\nbye\n",
        workbook(data=[["id", "type", "body"], [1, "text", "a"], [2, "photo", "b"]]),
    ],
    ids=range(7),
)
def test_a_row_of_data_is_not_taken_for_the_header(tmp_path, content):
    with pytest.raises(GlifError, match=r"no column 'text'.*'body'"):
        read(tmp_path, content, ["text"], name="t.xlsx" if isinstance(content, bytes) else "t.csv")


@pytest.mark.parametrize("title", ["Export\n", "Export,,\n", "Made,today,\n", "a,b,c\n\n", "# a,b,c\n"])
def test_a_title_is_not_taken_for_a_table(tmp_path, title):
    assert read(tmp_path, f"{title}id,text,label\n1,a,x\n", ["text"])["text"].tolist() == ["a"]


@pytest.mark.parametrize("texts", [['"Great" is what he said.', "b"], ['"a', "b"], ['"a', 'b "c" d', 'e"']])
def test_a_tsv_without_quoting_has_one_row_a_line(tmp_path, texts):
    content = "text\tlabel\n" + "".join(f"{text}\t1\n" for text in texts)
    assert read(tmp_path, content, name="t.tsv")["text"].tolist() == texts


WESTERN = ["He’s a nurse", "She said “no”.", "naïve", "£5", "€ 20", "Straße", "São João", "a – b", "a\xa0b", "déjà vu"]
ENCODED = [(name, text) for name in ("cp1252", "utf-8") for text in WESTERN]
ENCODED += [(name, "é 東京 🙂") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")]
ENCODED += [("utf-8", text) for text in ("Ã©", "Привет", "+AGE- ~{ab~}", "a\x00b", "\x1b$B", '<meta charset="big5"> é')]
ENCODED += [
    ("cp1251", "Она работает медсестрой"),
    ("shift_jis", "彼女は看護師です。"),
    ("gbk", "她是一名护士，在医院工作。"),
]


@pytest.mark.parametrize(("encoding", "text"), ENCODED, ids=ascii)
def test_encodings(tmp_path, encoding, text):
    content = f"text,label\r\nShe left early.,0\r\n{text},1\r\n".encode(encoding)
    assert read(tmp_path, content)["text"].tolist() == ["She left early.", text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_into_the_file(tmp_path, encoding):
    content = "text,label\n" + "She leads the night ward.,x\n" * 20_000 + "café,y\n"
    assert read(tmp_path, content.encode(encoding))["text"].iloc[-1] == "café"


@pytest.mark.parametrize(
    "options",
    [{"orient": "records", "indent": 2}, {"orient": "records", "lines": True}, {"orient": "table"}, {}],
    ids=str,
)
def test_json_as_pandas_writes_it(tmp_path, options):
    assert_frame_equal(read(tmp_path, AWKWARD.to_json(**options), name="t.json"), AWKWARD)


def test_a_lone_row_with_a_list_of_objects_is_one_row(tmp_path):
    assert read(tmp_path, '{"text": "a", "spans": [{"text": "b"}]}', ["text"], name="t.jsonl")["text"].tolist() == ["a"]


def test_half_an_emoji_costs_one_character(tmp_path):
    frame = read(tmp_path, '{"text": "a \\ud83d"}\n{"text": "\\ud83d\\ude42"}\n', ["text"], name="t.jsonl")
    assert frame["text"].tolist() == ["a \ufffd", "🙂"]


@pytest.mark.parametrize("kind", ["csv", "tsv", "txt"])
@pytest.mark.parametrize("width", [1, 3])
def test_any_text_that_we_write_is_read_back(tmp_path, kind, width):
    rng, letters = np.random.default_rng(0), list("'@=-1a \",;|\t\né")
    for _ in range(20):
        cells = [["".join(rng.choice(letters, rng.integers(5))) + "z" for _ in range(width)] for _ in range(4)]
        frame = pd.DataFrame(cells, columns=["text", "@b", "c"][:width])
        write_table(frame, path := tmp_path / f"t.{kind}")
        assert_frame_equal(read_table(path, ["text"], keep_others=True), frame)


def test_small_files_as_text_and_as_rows(tmp_path):
    (path := tmp_path / "words").write_bytes("he,she\r\nfiancé,fiancée".encode("utf-16"))
    assert read_text(path).split() == ["he,she", "fiancé,fiancée"]
    (path := tmp_path / "words.xlsx").write_bytes(workbook(data=[["he", "she"], ["him", "her"]]))
    assert read_rows(path) == [["he", "she"], ["him", "her"]]


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "csv.xz", "csv.zst", "json.zip", "parquet", "xlsx"])
def test_a_file_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch, suffix):
    write_table(pd.DataFrame({"text": ["a" * 30_000] * 50}), path := tmp_path / f"t.{suffix}")
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    with pytest.raises(GlifError, match="limit of 1 MB"):
        read_table(path, ["text"])


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("unit", ["rows", "columns"])
def test_too_many_rows_or_columns_are_refused(tmp_path, monkeypatch, kind, unit):
    write_table(pd.DataFrame("a", range(5), ["text", *"bcde"]), path := tmp_path / f"t.{kind}")
    monkeypatch.setattr(limits, f"MAX_{unit.upper()}", 4)
    with pytest.raises(GlifError, match=f"limit of 4 {unit}"):
        read_table(path, ["text"])


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_a_text_past_the_limit_is_refused(tmp_path, kind):
    write_table(pd.DataFrame({"text": ["a", "b" * 10_000_001]}), path := tmp_path / f"t.{kind}")
    with pytest.raises(GlifError, match="limit of 10 MB"):
        read_table(path, ["text"])


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "csv.zst", "csv.zip", "parquet"])
def test_rows_are_estimated_whatever_the_compression(tmp_path, suffix):
    write_table(pd.DataFrame({"text": ["word " * 30] * 1000}), path := tmp_path / f"t.{suffix}")
    assert estimate_rows(path) == pytest.approx(1000, rel=0.1)


def test_only_an_earlier_output_is_overwritten(tmp_path):
    columns, target = ["prediction", "probability_*"], tmp_path / "out.csv"
    for content in ("", "text,prediction,probability_a\n", "text,prediction,probability_a\nx,a,1\n"):
        target.write_text(content)
        check_target(target, [], columns)
    for content in ("he,she\n", "text,prediction\nx,a\n", "text,prediction,probability_a,my_note\nx,a,1,y\n"):
        target.write_text(content)
        with pytest.raises(GlifError, match="not an earlier output"):
            check_target(target, [], columns)


def test_no_input_is_overwritten_under_any_name(tmp_path):
    (tmp_path / "model").mkdir()
    (source := tmp_path / "model" / "pairs.csv").write_text("text,prediction\nx,a\n")
    (soft := tmp_path / "soft.csv").symlink_to(source)
    (hard := tmp_path / "hard.csv").hardlink_to(source)
    for target, given in ((source, source), (hard, source), (soft, f"gender,{source}"), (soft, source.parent)):
        with pytest.raises(GlifError, match="is an input"):
            check_target(target, [None, given], ["prediction"])
