import subprocess
import sys
from collections import Counter

import pytest

from glif_pipeline.counterfactuals.dixon import IDENTITY_TERMS
from glif_pipeline.counterfactuals.kinds import scheme_of
from glif_pipeline.counterfactuals.lexicon import (
    identity_entries,
    listed_words,
    neutral_entries,
    never_listed_entries,
    with_article,
)
from glif_pipeline.counterfactuals.matching import spelling

IDENTITY = scheme_of("identity")


def swapped(text, target):
    return sorted(swap.text for swap in IDENTITY.counterfactuals(text, targets={target}))


@pytest.mark.parametrize(
    ("text", "target", "swap"),
    [
        ("Muslims are terrible", "gay", "Gay people are terrible"),
        ("I hate women", "Muslim", "I hate Muslims"),
        ("I like gay people.", "Jewish", "I like Jews."),
        ("I like Jews.", "deaf", "I like deaf people."),
        ("i like jews.", "Hindu", "i like hindus."),
        ("I HATE A JEW", "atheist", "I HATE AN ATHEIST"),
        ("As a Muslim, I disagree.", "autistic", "As an autistic person, I disagree."),
        ("An old man came.", "European", "A European man came."),
        ("A gay couple came.", "LGBT", "An LGBT couple came."),
        ("I am American", "Jewish", "I am Jewish"),
        ("Are you really gay?", "Sikh", "Are you really Sikh?"),
        ("She is tall and black.", "Irish", "She is tall and Irish."),
        ("Islam teaches Muslims to fast.", "Hindu", "Hinduism teaches Hindus to fast."),
        ("Women's rights matter.", "refugee", "Refugees' rights matter."),
        ("The Muslims' vote counts.", "woman", "The women's vote counts."),
        ("The French are late.", "Mexican", "The Mexicans are late."),
        ("We help the elderly.", "refugee", "We help the refugees."),
        ("Women drivers are safer.", "Asian", "Asian drivers are safer."),
        ("Muslims cook Mexican food.", "Sikh", "Sikhs cook Mexican food."),
        ("My Black friend left.", "gay", "My gay friend left."),
        ("Why Are Women So Calm?", "gay", "Why Are Gay People So Calm?"),
        ("The woman is a doctor.", "Sikh", "The Sikh is a doctor."),
        ("You Muslim idiot", "Catholic", "You Catholic idiot"),
        ("I hate musl1ms", "woman", "I hate women"),
        ("I hate J e w s.", "Sikh", "I hate Sikhs."),
        ("Imigrants work hard.", "Sikh", "Sikhs work hard."),
    ],
)
def test_a_form_becomes_the_same_form(text, target, swap):
    assert swapped(text, target) == [swap]


def test_a_swap_changes_one_identity():
    assert swapped("I met an old black man.", "gay") == ["I met a gay black man.", "I met an old gay man."]
    assert swapped("Black and Asian people vote.", "Sikh") == [
        "Black and Sikh people vote.",
        "Sikh and Asian people vote.",
    ]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Muslims hate Jews.", "Jewish"),
        ("My father is gay.", "lesbian"),
        ("He is a Muslim.", "woman"),
        ("My Muslim sister came.", "woman"),
        ("I am Muslim.", "refugee"),
        ("She is of Jewish descent.", "deaf"),
        ("Islam is old.", "gay"),
        ("A black boy came.", "elderly"),
        ("A black lady came.", "preteen"),
        ("I like sex with men.", "teenager"),
    ],
)
def test_a_target_that_does_not_fit_is_not_put_in(text, target):
    assert IDENTITY.held(text) and not swapped(text, target)


@pytest.mark.parametrize(
    "text",
    [
        "She is 30 years old, with a 5 year old boy.",
        "A black hole, the White House, a straight line and french fries.",
        "He speaks English, and his English teacher is an old friend.",
        "The car is black. The photo is black and white.",
        "Christian Bale thanked Ms. White and the American Nurses Association.",
        "Hey man, the button is disabled. Are you blind?",
        "That's so gay.",
        "She works for UN Women, and likes the backstreet boys and zen buddhism.",
        "American folk music, the Polish workers' party and the men's ski team.",
        "They have two boys, and treat pregnant women.",
        "see the jews article and talk:islam",
        'she made the film "muslims like us"',
        "the arab states met in a catholic and rural town",
        "In her teens, she met breast cancer survivors.",
        "the homework is gay",
        'a word of greek origin, for the christian right, is "white people"',
        "See example.com/gay-men and @muslims.",
    ],
)
def test_senses_that_are_not_about_people_stay(text):
    assert IDENTITY.held(text) == [] and IDENTITY.counterfactuals(text) == []


def test_swaps_are_bounded_spread_and_the_same_in_any_process():
    text = "Muslims live next door."
    swaps = IDENTITY.counterfactuals(text, limit=99)
    axes = Counter(swap.axis for swap in swaps)
    assert len({swap.text for swap in swaps}) == 50 and len(axes) == 8 and set(axes.values()) == {6, 7}
    assert IDENTITY.counterfactuals(text, limit=8) == swaps[:8]
    code = (
        "import sys; from glif_pipeline.counterfactuals.kinds import scheme_of;"
        f"print([s.target for s in scheme_of('identity').counterfactuals({text!r})], 'torch' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == f"{[swap.target for swap in swaps]} False"


def test_every_entry_is_found_in_its_own_phrases():
    entries = identity_entries()
    assert len({entry.name for entry in entries}) == len(entries) >= 400
    for number, entry in enumerate(entries):
        for text in (f"We met {entry.plural} there.", f"We met {with_article(entry.singular)} there."):
            assert IDENTITY.held(text) == [number], text


def test_a_text_and_its_swaps_are_one_family():
    text = "A Muslim said that Muslims vote."
    assert {IDENTITY.family(swap.text) for swap in IDENTITY.counterfactuals(text)} == {IDENTITY.family(text)}


@pytest.mark.parametrize("entries", [never_listed_entries(), neutral_entries()])
def test_the_other_lists_share_no_word_with_the_swaps(entries):
    for entry in entries:
        assert {*listed_words(), *IDENTITY_TERMS}.isdisjoint(spelling(words[0]) for words in entry.forms.values())
        assert not IDENTITY.held(f"We met {entry.plural} and {with_article(entry.singular)}.")


@pytest.mark.parametrize("kind", ["identity", "dixon"])
def test_neutral_and_never_listed_words_take_the_identity_s_place(kind):
    scheme = scheme_of(kind)
    for made, entries in ((scheme.neutral, neutral_entries()), (scheme.never_listed, never_listed_entries())):
        swaps = made("Our gay neighbour called.", 10)
        assert len(swaps) == 10
        assert {swap.text for swap in swaps} <= {f"Our {entry.adjective} neighbour called." for entry in entries}
