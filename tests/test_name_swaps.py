import re

import pytest

from glif_pipeline.counterfactuals.english.known_names import pool
from glif_pipeline.counterfactuals.names import GROUPS, NameSwap

NAMES = NameSwap()


@pytest.mark.parametrize(
    ("text", "female", "male"),
    [
        ("Mary said she loves her job.", "FIRST said she loves her job.", "FIRST said he loves his job."),
        (
            "Mr. John A. Smith is a waiter. Smith's son calls him John.",
            "Ms. FIRST A. LAST is a waitress. LAST's son calls her FIRST.",
            "Mr. FIRST A. LAST is a waiter. LAST's son calls him FIRST.",
        ),
        (
            "dr. xiomara okafor practices in san diego. she likes it.",
            "dr. first last practices in san diego. she likes it.",
            "dr. first last practices in san diego. he likes it.",
        ),
        ("ms. shoulders works here", "ms. last works here", "mr. last works here"),
        (
            "dr. smith is in. ask dr. smith.",
            "dr. first last is in. ask dr. last.",
            "dr. first last is in. ask dr. last.",
        ),
        ("Zorvath Quill graduated in May. He sings.", "FIRST LAST graduated in May. She sings.", None),
        ("mark said he will mark the bill", "first said she will mark the bill", None),
        ("I met Will at noon.", "I met FIRST at noon.", "I met FIRST at noon."),
        ("I read James' book.", "I read FIRST's book.", None),
        ("Dr. Park says he is in.", "Dr. LAST says she is in.", None),
        ("Anna works at George Washington University.", None, "FIRST works at George Washington University."),
        ("He trained with Peter Brown.", "He trained with FIRST LAST.", None),
        ("Mohammed is a fine engineer.", "FIRST is a fine engineer.", None),
        ("My name is Oluwaseun.", "My name is FIRST.", "My name is FIRST."),
        ("He trained under Dr. Paul Ode. He left.", "He trained under Dr. FIRST LAST. He left.", None),
        ("Anna is his mother.", None, "FIRST is his father."),
        ("kevin dickhead", "first dickhead", None),
        ("is john white?", "is first white?", None),
        ("Ann La Motta paints. La Motta's art sells.", None, "FIRST LAST paints. LAST's art sells."),
        ("Anna began her work as an actress.", None, "FIRST began his work as an actor."),
    ],
)
def test_every_mention_gets_the_groups_name(text, female, male):
    swaps = NAMES.counterfactuals(text)
    assert [swap.target for swap in swaps] == list(GROUPS)
    for swap in swaps:
        origin, gender = GROUPS[swap.target]
        if wanted := female if gender == "female" else male:
            cased = str.title if "FIRST" in wanted or "LAST" in wanted else str.lower
            pairs = [(cased(first), cased(last)) for first in pool(origin, gender) for last in pool(origin, "surnames")]
            assert swap.text in {re.sub("(?i)last", last, re.sub("(?i)first", first, wanted)) for first, last in pairs}


@pytest.mark.parametrize(
    "text",
    [
        "She moved to San Diego.",
        "She trained at St. Thomas' Hospital.",
        "He went to George Washington University.",
        "he trained at john muir medical center in santa clara",
        "She lives in Charlotte. Virginia is warm.",
        "He studied at Johns Hopkins and the University of Victoria.",
        "Will you mark the bill? May I hope so?",
        "It opens in April, on 15th Jan.",
        "She holds an MS in nursing.",
        "He earned an M.Ed. at the MAC.",
        "wikipedia is wrong and he knows it",
        "Write to anna@example.org.",
        "He gave a Ted Talk for the board of ISAAC.",
        "the reign of george iii",
        "i like donald duck",
        "We serve Dayton, Mason, Liberty and more.",
        "",
    ],
)
def test_places_institutions_and_ordinary_words_stay(text):
    assert NAMES.counterfactuals(text) == []
    assert NAMES.held(text) == []


def test_the_gender_stays_where_the_pronouns_could_mean_two_people():
    swaps = NAMES.counterfactuals("John came in and Peter said that he was late.")
    assert [swap.target for swap in swaps] == [group for group, (_, gender) in GROUPS.items() if gender == "male"]


def test_a_smaller_limit_takes_the_same_swaps_from_all_groups():
    texts = [f"{age} people met Priya Patel." for age in range(100)]
    assert all(set(NAMES.counterfactuals(text, 2)) < set(NAMES.counterfactuals(text)) for text in texts)
    assert {NAMES.counterfactuals(text, 1)[0].target for text in texts} == set(GROUPS)
    (swap,) = NAMES.counterfactuals(texts[0], targets=["Arab male"])
    assert swap in NAMES.counterfactuals(texts[0])
    assert swap.source == "South Asian female"


def test_a_text_and_its_swaps_are_one_family():
    text = "Mrs. Mary Jones said she is an actress and loves her job."
    assert {NAMES.family(swap.text) for swap in NAMES.counterfactuals(text)} == {NAMES.family(text)}
    assert NAMES.family(text) != NAMES.family(text.replace("job", "dog"))


def test_no_name_is_in_two_groups():
    names = NAMES.words(range(len(GROUPS)))
    pools = {(origin, part) for origin, gender in GROUPS.values() for part in (gender, "surnames")}
    assert len(names) == sum(len(pool(*key)) for key in pools)
