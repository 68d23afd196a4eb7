import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glif_pipeline.counterfactuals.dixon import IDENTITY_TERMS, DixonSwap
from glif_pipeline.counterfactuals.gender_words import GenderWordSwap
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.spec import read_swap
from glif_pipeline.runtime.errors import GlifError

GENDER, IDENTITY = GenderWordSwap(), DixonSwap()


@pytest.mark.parametrize(
    ("text", "swap"),
    [
        ("He met her.", "She met him."),
        ("She wrote her book; his is longer.", "He wrote his book; hers is longer."),
        ("They gave her a prize for her work", "They gave him a prize for his work"),
        ("HE'S Mr. Ode's brother", "SHE'S Ms. Ode's sister"),
        ("his or her own", "her or his own"),
        ('her "first" novel', 'his "first" novel'),
        ("her in-depth study", "his in-depth study"),
        ("She holds an MS in theory", "He holds an MS in theory"),
        ("the history of shellfish", "the history of shellfish"),
    ],
)
def test_gender_swap(text, swap):
    assert GENDER.swaps(text, GENDER.targets) == [swap]


def test_terms_match_whole_words_longest_first_in_any_case():
    text = "An African-American, a GAY man and an olden transit; Middle  Aged."
    assert [IDENTITY_TERMS[i] for i in IDENTITY.held(text)] == ["african american", "gay", "middle aged"]
    assert IDENTITY.swaps(text, [IDENTITY_TERMS.index("deaf")]) == ["An Deaf, a DEAF man and an olden transit; Deaf."]
    assert len(set(IDENTITY_TERMS)) == 50


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*IDENTITY_TERMS, "people", "the", ",", "ıslam"]), max_size=8), st.integers(0, 49))
def test_a_swap_holds_only_its_term_and_keeps_the_family(words, target):
    text = " ".join(words)
    (swap,) = IDENTITY.swaps(text, [target])
    assert IDENTITY.held(swap) == [target] * bool(IDENTITY.held(text))
    assert IDENTITY.family(swap) == IDENTITY.family(text)


@pytest.mark.parametrize(
    "content",
    ["cat,dog\nhot,cold\n", "\ufefffrom;to\r\n\r\ncat ; dog\r\nhot;cold;\r\n", "# pets\ncat\tdog\nhot -> cold"],
)
def test_word_pairs_as_people_save_them(tmp_path, content):
    (file := tmp_path / "pairs.csv").write_bytes(content.encode())
    scheme = scheme_of(read_swap(str(file)))
    assert scheme.swaps("A Cat, a cold dog", scheme.targets) == ["A Dog, a hot cat"]


def test_terms_are_not_patterns(tmp_path):
    (file := tmp_path / "terms.txt").write_text("c++\na.b\n\\1\n")
    assert {swap.text for swap in scheme_of(str(file)).counterfactuals("c++ or axb")} == {"a.b or axb", "\\1 or axb"}


@pytest.mark.parametrize(
    ("content", "cause"), [("a\nb,c\n", "line 2"), ("a,b,c", "line 1"), ("a\nA\n", "at least two")]
)
def test_bad_word_lists_name_the_cause(tmp_path, content, cause):
    (file := tmp_path / "terms.txt").write_text(content)
    with pytest.raises(GlifError, match=cause):
        read_swap(str(file))
