import random
import re

import pytest

from glif_pipeline.counterfactuals.english.known_names import known_names
from glif_pipeline.counterfactuals.english.nouns import NOUNS
from glif_pipeline.counterfactuals.gender import GenderSwap
from glif_pipeline.counterfactuals.names import NameSwap

GENDER = GenderSwap()


def other(text):
    return GENDER.swaps(text, GENDER.targets)[0]


def they(text):
    return GENDER.swaps(text, GENDER.targets)[1]


@pytest.mark.parametrize(
    "male",
    [
        "Let him go",
        "Let his people go.",
        "The twins kept him busy.",
        "We gave him flowers.",
        "He gave his flowers to a neighbour.",
        "He gave his first concert at nine.",
        "The role earned him praise, and he earned his degree.",
        "He was awarded his doctorate in May.",
        "They made him cry.",
        "He made his debut.",
        "I saw him leave, and I saw his car.",
        "We helped him move, and we helped his patients.",
        "I drove him home from his home.",
        "I want him back, for his back hurts.",
        "They watch his every move and visit him every day.",
        "He did his best in his 70s.",
        "I met him two years later.",
        "We told him it was late.",
        "Tell him Ode called.",
        "They named him Employee of the Year.",
        "Friends found him very kind, like his very kind aide.",
        "It was his will, and those near him will agree.",
        "He hurt himself; his outside interests suffered.",
        'He wrote his "first" novel.',
        "HE LOST HIS KEYS",
        "They elected him president, and ranked him third in Europe.",
        "It took him nearly ten years, and he later won his medals.",
        "Ode beat him 6-3 and took him prisoner.",
        "They taught him chess in his chess club.",
        "Those around him say so.",
        "I met him first in May, on his first visit.",
        "Ode praised his warm, easy manner.",
        "Why He Left His Job",
        "He made his US debut after his A levels.",
        "The club made him captain after his hit single.",
        "He won his medals, and the film won him awards.",
        "The coach gave his lecture on his and Tom's boat.",
    ],
)
def test_her_is_read_as_him_or_his(male):
    words = {"he": "she", "him": "her", "his": "her", "himself": "herself"}
    for old, new in list(words.items()):
        words |= {old.title(): new.title(), old.upper(): new.upper()}
    female = re.sub(r"\w+", lambda word: words.get(word[0], word[0]), male)
    assert other(male) == female
    assert other(female) == male


@pytest.mark.parametrize(
    ("male", "female"),
    [
        ("The book is his, and a friend of his said so.", "The book is hers, and a friend of hers said so."),
        ("My ex-husband's brother-in-law is an actor.", "My ex-wife's sister-in-law is an actress."),
        ("The kings met a duke and an emperor.", "The queens met a duchess and an empress."),
        ("Mr. Ode met Lord Ashby.", "Mrs. Ode met Lady Ashby."),
        ("He lives on Queen Street, Isle of Man.", "She lives on Queen Street, Isle of Man."),
        ("Oh man, he holds an MS in his mother tongue.", "Oh man, she holds an MS in her mother tongue."),
        ("dr. king says he is a father", "dr. king says she is a mother"),
        ("He was the host.", "She was the hostess."),
        ("He is Lord of the Manor.", "She is Lady of the Manor."),
        ("He went to Leeds Boys School.", "She went to Leeds Girls School."),
        ("He starred in Army Wives and Death Becomes Her.", "She starred in Army Wives and Death Becomes Her."),
        ("He is the son of a farmer.", "She is the daughter of a farmer."),
        ("my bf is late", "my gf is late"),
    ],
)
def test_nouns_and_titles_change_both_ways(male, female):
    assert other(male) == female
    assert other(female) == male


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, man.",
        "You f***king liar.",
        "Someone must man the desk.",
        "I miss you guys.",
        "Each user signs his or her name.",
        "Men and women voted.",
        "Mr. and Mrs. Ode came.",
        "Stephen King ate at Burger King.",
        "Duke won the game.",
        "The host is down, and the count is wrong.",
        "See example.org/her/page and #girl.",
        "",
    ],
)
def test_other_senses_are_left_alone(text):
    assert GENDER.counterfactuals(text) == []
    assert GENDER.held(text) == []


@pytest.mark.parametrize(
    ("text", "neutral"),
    [
        ("She often tries hard and never misses.", "They often try hard and never miss."),
        (
            "He lives here, works there, and has a dog that barks.",
            "They live here, work there, and have a dog that barks.",
        ),
        ("She treats adults and children.", "They treat adults and children."),
        ("He loves books and plays.", "They love books and plays."),
        ("She has a cat that sleeps and eats.", "They have a cat that sleeps and eats."),
        ("He studied law and now teaches it.", "They studied law and now teach it."),
        ("Does she know? Isn’t he late? Why was she sad?", "Do they know? Aren’t they late? Why were they sad?"),
        ("The trouble is he lies.", "The trouble is they lie."),
        ("She's written a book and she's known for it.", "They've written a book and they're known for it."),
        ("He's been ill, so he doesn't go.", "They've been ill, so they don't go."),
        ("What's he doing?", "What are they doing?"),
        ("He paints, and his art is odd, and has sold.", "They paint, and their art is odd, and has sold."),
        ("She, too, is proud of herself.", "They, too, are proud of themself."),
        ("Mary gave him his coat; the hat is hers.", "Mary gave them their coat; the hat is theirs."),
        ("HE WATCHES TV", "THEY WATCH TV"),
    ],
)
def test_singular_they_takes_its_verbs(text, neutral):
    assert they(text) == neutral


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Mary said she loves her job.", r"(\w+) said he loves his job\."),
        ("mary said she loves her job", r"([a-z]+) said he loves his job"),
        ("Mary Jones is a nurse. Ask Mary about her shifts.", r"(\w+) Jones is a nurse\. Ask \1 about his shifts\."),
        ("She is kind. Call Dr. Xiomara Okafor.", r"He is kind\. Call Dr\. (\w+) Okafor\."),
        ("Mary told John that she left.", r"(\w+) told John that he left\."),
        ("My sister Mary is here.", r"My brother (\w+) is here\."),
    ],
)
def test_the_first_name_changes_with_its_bearer(text, pattern):
    assert known_names().first[re.fullmatch(pattern, other(text))[1].lower()] == "male"


def test_the_names_of_others_stay():
    assert other("He studied with Peter Brown.") == "She studied with Peter Brown."


def test_a_male_form_that_a_woman_bears_stays():
    assert other("She is an actor and our chairman.") == "He is an actor and our chairman."


def test_swaps_carry_their_groups():
    assert [swap[1:] for swap in GENDER.counterfactuals("She left.")] == [
        ("gender", "gender", "female", "male"),
        ("gender", "gender", "female", "neutral"),
    ]
    assert [swap.text for swap in GENDER.counterfactuals("A boy left.")] == ["A girl left."]
    assert [swap.text for swap in GENDER.counterfactuals("He is.", targets=["neutral"])] == ["They are."]
    assert {GENDER.counterfactuals(f"He is {age}.", limit=1)[0].target for age in range(20)} == {"female", "neutral"}


def test_a_text_and_its_swaps_are_one_family():
    text = "Mary said she is an actress and loves her job."
    assert {GENDER.family(swap.text) for swap in GENDER.counterfactuals(text)} == {GENDER.family(text)}
    assert GENDER.family(text) != GENDER.family(text.replace("job", "dog"))


def test_each_partner_has_the_other_gender():
    assert all(NOUNS[noun.partner].gender != noun.gender for noun in NOUNS.values() if noun.partner in NOUNS)


def test_any_jumble_of_words_is_swapped_or_left():
    pieces = [*".,'()/#@3İJa", "\n", "he", "She", "her", "his", "Dr", "'s", "mr", "Mary", "will", "and", "or"]
    pieces += ["king", "of", "St", "de", "is", "let", "man", "gave"]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choice(pieces) + rng.choice(["", " ", " "]) for _ in range(rng.randrange(9)))
        for scheme in (GENDER, NameSwap()):
            swaps = scheme.counterfactuals(text)
            assert text not in [swap.text for swap in swaps]
            assert bool(swaps) == bool(scheme.held(text))
            scheme.family(text)
