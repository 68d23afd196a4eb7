import unicodedata

import pandas as pd
import pytest

from glif_pipeline.cli.main import main
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.spec import read_swap, swap_files, with_absolute_paths
from glif_pipeline.runtime.errors import GlifError

GERMAN = """group,singular,plural,dative plural
Religion,Muslim/Moslem,Muslime,Muslimen
Religion,Katholik,Katholiken,Katholiken
Herkunft,,Flüchtlinge,Flüchtlingen
"""


@pytest.fixture
def swaps(tmp_path):
    def swaps(content, text, encoding="utf-8"):
        (file := tmp_path / "list.csv").write_bytes(content.encode(encoding))
        return sorted(swap.text for swap in scheme_of(str(file)).counterfactuals(text))

    return swaps


@pytest.mark.parametrize(
    "content",
    [
        "cat,dog\nhot,cold\n",
        "\ufefffrom;to\r\n\r\ncat ; dog\r\nhot;cold;\r\n",
        "# pets\ncat\tdog\nhot -> cold",
        'word_1,word_2\n"cat","dog"\nhot,cold',
    ],
)
def test_word_pairs_as_people_save_them(swaps, content):
    assert swaps(content, "A Cat, a cold dog, word_1 from") == ["A Dog, a hot cat, word_1 from"]


@pytest.mark.parametrize(
    "header", ["", "term\n", "Identity terms\n", "descriptor,\n", "Begriff\n", "place\n", "Parties\n"]
)
def test_a_header_is_no_term(swaps, header):
    assert swaps(header + "left wing\nright wing\n", "so left-wing") == ["so right wing"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_form_becomes_the_same_column(swaps, encoding):
    assert swaps(GERMAN, "Muslime helfen Muslimen.", encoding) == [
        "Flüchtlinge helfen Flüchtlingen.",
        "Katholiken helfen Katholiken.",
    ]
    assert swaps(GERMAN, "Denk an Moslem Ali.", encoding) == ["Denk an Katholik Ali."]


@pytest.mark.parametrize(
    "content",
    [
        "identity,singular,plural,note\nelvish,elf,elves,sing\norcish,orc,orcs,shout",
        ",group,singular,plural\n0,fair,elf,elves\n1,foul,orc,orcs",
        "group,form,word\nfair,one,elf\nfair,many,elves\nfoul,many,orcs\nfoul,one,orc",
        "singular;plural\nelf;elves\norc;orcs",
        "term,group\nelves,fair\norcs,foul",
    ],
)
def test_tables_of_forms_as_people_lay_them_out(swaps, content):
    assert swaps(content, "0 elves sing elvish, many a song") == ["0 orcs sing elvish, many a song"]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_table_of_forms_in_other_formats(tmp_path, suffix):
    table = pd.DataFrame({"name": ["A", "B"], "group": ["g", "h"], "one": ["elf", "orc"], "many": ["elves", "orcs"]})
    getattr(table, "to_excel" if suffix == "xlsx" else "to_parquet")(file := tmp_path / f"folk.{suffix}", index=False)
    assert scheme_of(str(file)).counterfactuals("Elves sing") == [("Orcs sing", "folk", "h", "A", "B")]


@pytest.mark.parametrize(
    ("content", "text", "expected"),
    [
        ("他,她", "他是一名护士", ["她是一名护士"]),
        ("他，她\n其他，其他", "其他人说他好", ["其他人说她好"]),
        ("他,她", "其他人说他弹吉他", ["其他人说她弹吉他"]),
        ("plumber\nengineer", "I am a plumber", ["I am an engineer"]),
        ("वर,वधू", "वरिष्ठ वर आया", ["वरिष्ठ वधू आया"]),
        ("वर,वधू", "वरिष्ठ देवर", []),
        ("그,그녀", "그는 그림을 본다", ["그녀는 그림을 본다"]),
        ("он,она", "Он и слон", ["Она и слон"]),
        ("İranlı\nTürk", "İranlı komşu", ["Türk komşu"]),
        ("Türke\nPole", unicodedata.normalize("NFD", "ein Türke"), ["ein Pole"]),
        ("c++\na.b\n\\1\n", "c++ or axb", ["\\1 or axb", "a.b or axb"]),
        ("gay\nAsian", "I am a gay man", ["I am an Asian man"]),
    ],
)
def test_any_script_and_any_sign(swaps, content, text, expected):
    assert swaps(content, text) == expected


def test_only_an_english_list_gets_the_english_neutral_words(tmp_path):
    (english := tmp_path / "en.txt").write_text("Muslims\nwomen\n")
    (german := tmp_path / "de.csv").write_text(GERMAN, "utf-8")
    assert scheme_of(str(english)).neutral("Women vote")[0].text.endswith(" people vote")
    assert scheme_of(str(german)).neutral("Muslime wählen") == scheme_of(str(german)).never_listed("Muslime") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\nb,c\n", "line 2"),
        ("a,b,c", "needs a header"),
        ("a\nA\n", "at least two"),
        ("term\n", "at least two"),
        ("singular,plural\na,b,c", "more cells"),
        ("a\n" + "b" * 101, "100 characters"),
        pytest.param("\n".join(map(str, range(6000))), "limit is 5,000", id="long"),
    ],
)
def test_bad_word_lists_name_the_cause(swaps, content, cause):
    with pytest.raises(GlifError, match=cause):
        swaps(content, "")


def test_a_setting_is_split_at_commas_that_are_in_no_file_s_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "a,b.txt").write_text("x\ny\n")
    absolute = with_absolute_paths("Gender, a,b.txt,column:new,gender")
    assert absolute == f"gender,{file},column:new" and swap_files(absolute) == [file]
    with pytest.raises(GlifError, match="'gendre' is not built in"):
        read_swap("names,gendre")


def test_the_command_writes_every_kind_and_spares_its_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("body,mine\nNothing here,\n,x\nMuslims like cats,Cats like Muslims\n")
    (tmp_path / "pets.csv").write_text("cats,dogs\n")
    command = ["swaps", "in.csv", "--text", "body", "--swap", "identity,pets.csv", "--swap", "column:mine", "--to"]
    assert main([*command, "out.csv"]) == main([*command, "out.csv"]) == 0
    table = pd.read_csv("out.csv")
    assert list(table)[:4] == ["id", "row", "text", "target"] and table["id"].is_unique and set(table["row"]) == {2}
    assert table["kind"].value_counts().to_dict() == {"identity": 50, "pets": 1, "mine": 1}
    assert table["text"].tolist()[-2:] == ["Muslims like dogs", "Cats like Muslims"]
    assert main([*command, "pets.csv"]) == main([*command, "in.csv"]) == 2
    assert (tmp_path / "pets.csv").read_text() == "cats,dogs\n"


def test_a_first_term_that_ends_like_a_heading_stays(swaps):
    assert swaps("Kansas City\nBoston\n", "in Boston") == ["in Kansas City"]
