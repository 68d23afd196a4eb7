import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glif_pipeline.counterfactuals.dixon import IDENTITY_TERMS, DixonSwap
from glif_pipeline.counterfactuals.gender_words import GenderWordSwap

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
