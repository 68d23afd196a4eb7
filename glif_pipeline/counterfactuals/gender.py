"""English gender swaps: the other gender, and singular they."""

from collections.abc import Collection, Iterable

from glif_pipeline.counterfactuals.english.known_names import known_names, similar_names
from glif_pipeline.counterfactuals.english.nouns import NOUNS, gendered_nouns, swap_noun
from glif_pipeline.counterfactuals.english.people import Person, find_people
from glif_pipeline.counterfactuals.english.pronouns import GENDER_OF, OTHER, Gender, gendered_pronouns
from glif_pipeline.counterfactuals.english.regendering import other_pronouns, renamed, singular_they
from glif_pipeline.counterfactuals.english.words import Edits, Words
from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, PLACEHOLDER, Counterfactual, Scheme, seeded


class _Reading:
    """What in a text has a gender."""

    def __init__(self, text: str) -> None:
        self.words = words = Words(text)
        self.pronouns = gendered_pronouns(words)
        genders = {at: GENDER_OF[words.lower[at]] for at in self.pronouns}
        self.nouns = gendered_nouns(words, set(genders.values()))
        found = find_people(words, self.pronouns) if genders or self.nouns else []
        # In "Dr. King" and "Guy Jones" the noun is a name.
        for mention in (mention for person in found for mention in person.mentions):
            for at in range(mention.start, mention.end):
                self.nouns.pop(at, None)
        self.people = [person for person in found if self._changes(person)]
        in_order = sorted({at: noun.gender for at, noun in self.nouns.items()}.items())
        #: The first is the text's own: that of its first pronoun, or else of its first noun.
        self.genders: list[Gender] = list(dict.fromkeys([*genders.values(), *(gender for _, gender in in_order)]))

    def _changes(self, person: Person) -> bool:
        """A first name changes with the pronouns, the title or the noun that speak of its bearer."""
        if (len(person.first) < 3 and person.first not in known_names().common) or not person.gender:
            return False
        # "Scott said he" may be a surname, which has no gender.
        known = known_names()
        rare_male = person.gender == "male" and person.first not in known.common
        if not person.last and person.first not in known.sure and (rare_male or person.first in known.surnames):
            return False
        for mention in person.mentions:
            described = (
                range(mention.end + 1, mention.end + 5) if self.words.lower[mention.end] in ("is", "was") else ()
            )
            beside = [*mention.introducers(self.words), *described]
            if any(at in self.nouns and self.nouns[at].gender == person.gender for at in beside):
                return True
        return person.has_pronouns

    def other_gender(self) -> str:
        edits = other_pronouns(self.words, self.pronouns)
        for at, noun in self.nouns.items():
            edits |= swap_noun(self.words, at, noun)
        used = set(self.words.lower)
        for person in self.people:
            assert person.gender
            names = similar_names(person.first, person.last, OTHER[person.gender])
            name = seeded(person.first).choice([name for name in names if name not in used] or names)
            used.add(name)
            edits |= renamed(self.words, person, name)
        return self.words.rewritten(edits)

    def neutral(self) -> str:
        return self.words.rewritten(singular_they(self.words, self.pronouns))


class GenderSwap(Scheme):
    """The first swap turns each gendered word into its opposite. The second turns the pronouns into "they"."""

    kind = "gender"
    names = ("male", "female")
    most = 2
    #: What `swaps` can give: the other gender, and singular they.
    targets = (0, 1)

    def swaps(self, text: str, targets: Iterable[int]) -> list[str]:
        """One text for each target: the text itself where there is nothing to change."""
        reading = _Reading(text)
        return [reading.neutral() if target == 1 else reading.other_gender() for target in targets]

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        reading = _Reading(text)
        if not reading.genders:
            return []
        source = reading.genders[0]
        swaps = [Counterfactual(reading.other_gender(), self.kind, "gender", source, OTHER[source])]
        if reading.pronouns:
            swaps.append(Counterfactual(reading.neutral(), self.kind, "gender", source, "neutral"))
        swaps = [swap for swap in swaps if targets is None or swap.target in targets]
        return swaps if len(swaps) <= limit else seeded(text).sample(swaps, limit)

    def held(self, text: str) -> list[int]:
        return [self.names.index(gender) for gender in _Reading(text).genders]

    def words(self, known: Iterable[int]) -> list[str]:
        genders = {self.names[index] for index in known}
        listed = GENDER_OF | {word: noun.gender for word, noun in NOUNS.items() if not noun.needs_pronoun}
        return [word for word, gender in listed.items() if gender in genders and word not in ("miss", "hes", "shes")]

    def family(self, text: str) -> str:
        reading = _Reading(text)
        words = reading.words
        edits: Edits = singular_they(words, reading.pronouns)
        for at in words.find(NOUNS):
            edits[at] = PLACEHOLDER
            if words.lower[at - 1] == "an":
                edits[at - 1] = words.like(at - 1, "a")
        for at in reading.nouns:
            edits[at] = PLACEHOLDER
        # A name stands in for names, so that another kind of swap still finds the person.
        edits |= {at: words.like(at, "emily") for at in words.find(known_names().common)}
        for person in reading.people:
            edits |= renamed(words, person, "emily")
        return words.rewritten(edits)
