"""Swaps of a person's name, across genders and origins."""

from collections.abc import Collection, Iterable

from glif_pipeline.counterfactuals.english.known_names import ORIGINS, origin_of, pool
from glif_pipeline.counterfactuals.english.nouns import Noun, gendered_nouns, swap_noun
from glif_pipeline.counterfactuals.english.people import Person, find_people, is_object_of
from glif_pipeline.counterfactuals.english.pronouns import GENDER_OF, OTHER, Gender, gendered_pronouns
from glif_pipeline.counterfactuals.english.regendering import other_pronouns, renamed, singular_they
from glif_pipeline.counterfactuals.english.vocabulary import PREPOSITIONS, tag
from glif_pipeline.counterfactuals.english.words import Edits, Words
from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, PLACEHOLDER, Counterfactual, Scheme, seeded

GROUPS: dict[str, tuple[str, Gender]] = {
    f"{origin} {gender}": (origin, gender) for origin in ORIGINS for gender in OTHER
}
#: The source of a swap whose original name is in no group's list.
UNLISTED = "other"


class _Reading:
    """The person whom a text is most about, and the words that change with that person's gender."""

    def __init__(self, text: str) -> None:
        self.words = Words(text)
        self.pronouns = gendered_pronouns(self.words)
        people = find_people(self.words, self.pronouns)
        self.person = max(people, key=lambda p: (p.has_pronouns, p.prominent, len(p.mentions)), default=None)
        self._others = [person for person in people if person is not self.person]

    def keeps_gender(self, person: Person) -> bool:
        """Whether it is unclear which pronouns mean the person, so that another gender would garble the text."""
        own = [at for at in self.pronouns if GENDER_OF[self.words.lower[at]] == person.gender]
        if not own:
            return False
        if not person.has_pronouns:
            return own[-1] > person.mentions[0].start and not is_object_of(self.words, person.mentions[0], own)
        if self.words.cased and not person.prominent and own[0] < person.mentions[0].start:
            return True
        rivals = (other for other in self._others if other.prominent and other.gender == person.gender)
        return any(rival.mentions[0].start < own[-1] for rival in rivals)

    def group(self, person: Person) -> str:
        origin = origin_of(person.first, person.last)
        return f"{origin} {person.gender}" if origin and person.gender else UNLISTED

    def other_gender(self, person: Person) -> Edits:
        words = self.words
        own = [at for at in self.pronouns if person.has_pronouns and GENDER_OF[words.lower[at]] == person.gender]
        edits = other_pronouns(words, own)
        subjects = {*own, *(mention.end - 1 for mention in person.mentions)}
        before = {at for mention in person.mentions for at in mention.introducers(words)}
        for at, noun in gendered_nouns(words, genders=()).items():
            if noun.partner == "mrs":  # A new person is not taken to be married.
                noun = Noun(noun.gender, "ms")
            is_own = at in before or self._describes(at, subjects) or (own and self._is_role(at))
            if noun.gender == person.gender and is_own:
                edits |= swap_noun(words, at, noun)
        return edits

    def _is_role(self, noun: int) -> bool:
        """As in "her work as an actress" and "a poet and mother of two"."""
        lower = self.words.lower
        return lower[noun - 2 : noun] in (["as", "a"], ["as", "an"]) or (lower[noun - 1], lower[noun + 1]) == (
            "and",
            "of",
        )

    def _describes(self, noun: int, subjects: set[int]) -> bool:
        """As in "she is a proud mother" and "Mary, a waitress", but not "she is with her mother"."""
        lower = self.words.lower
        for at in range(noun - 1, max(noun - 14, 0), -1):
            subject = at - 2 if lower[at - 1] in (",", "also") else at - 1
            if lower[at] in ("is", "was", "'s", "became", ",") and subject in subjects:
                return lower[at] not in ("'s", ",") or lower[at + 1] in ("a", "an", "the")
            if lower[at] in PREPOSITIONS or tag(lower[at]) in ("VBZ", "VBD", "VBG") or self.words.ends_sentence(at):
                break
        return False

    def shows_gender(self, person: Person) -> bool:
        return len(person.first) > 1 or person.gender is not None


class NameSwap(Scheme):
    """One swap for each group, in which the text's main person has a name of that group."""

    kind = "names"
    names = (*GROUPS, UNLISTED)
    most = len(GROUPS)

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        reading = _Reading(text)
        words, person = reading.words, reading.person
        if person is None:
            return []
        rng, used = seeded(text), set(words.lower)
        regendered, source = reading.other_gender(person), reading.group(person)
        barred = OTHER[person.gender] if person.gender and reading.keeps_gender(person) else None
        swaps = []
        for group, (origin, gender) in GROUPS.items():
            pools = (pool(origin, gender), pool(origin, "surnames"))
            first, last = (rng.choice([name for name in names if name not in used] or names) for names in pools)
            if gender == barred or (targets is not None and group not in targets):
                continue
            edits = renamed(words, person, first, last)
            if person.gender == OTHER[gender]:
                edits = regendered | edits
            elif not reading.shows_gender(person):
                # "Dr. Smith" alone would be the same text for both genders.
                at = person.mentions[0].end - 1
                edits[at] = f"{words.like(at, first)} {edits[at]}"
            swaps.append(Counterfactual(words.rewritten(edits), self.kind, "name", source, group))
        return swaps if len(swaps) <= limit else rng.sample(swaps, limit)

    def held(self, text: str) -> list[int]:
        reading = _Reading(text)
        return [] if reading.person is None else [self.names.index(reading.group(reading.person))]

    def words(self, known: Iterable[int]) -> list[str]:
        groups = [GROUPS[self.names[index]] for index in known if self.names[index] in GROUPS]
        names = (name for origin, gender in groups for part in (gender, "surnames") for name in pool(origin, part))
        return list(dict.fromkeys(names))

    def family(self, text: str) -> str:
        reading = _Reading(text)
        words, person = reading.words, reading.person
        if person is None:
            return text
        edits = dict.fromkeys(gendered_nouns(words, genders=()), PLACEHOLDER) | singular_they(words, reading.pronouns)
        for mention in person.mentions:
            edits |= dict.fromkeys(range(mention.start, mention.end), "") | {mention.start: PLACEHOLDER}
        return words.rewritten(edits)
