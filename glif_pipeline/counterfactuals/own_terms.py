"""The swap that a user's list of terms defines, in any language."""

from collections.abc import Collection, Mapping, Sequence

from glif_pipeline.counterfactuals.english.vocabulary import is_english_word
from glif_pipeline.counterfactuals.lexicon import ADJECTIVE, FORMS, entry_of, listed_words
from glif_pipeline.counterfactuals.matching import Matcher, spelling
from glif_pipeline.counterfactuals.mentions import Mention
from glif_pipeline.counterfactuals.schemes import MAX_SWAPS, Counterfactual
from glif_pipeline.counterfactuals.terms import TermSwap

#: A term's name, its group, and its spellings in each form.
Term = tuple[str, str, Mapping[str, tuple[str, ...]]]


def _is_english(words: Collection[str]) -> bool:
    """The lexicon knows 40% of the words, or a dictionary knows most, as with trades or regions."""
    identities = sum(word in listed_words() for word in words)
    ordinary = sum(word in listed_words() or all(map(is_english_word, word.split())) for word in words)
    return identities >= 0.4 * len(words) or ordinary >= 0.6 * len(words)


class OwnTerms(TermSwap):
    """Every listed word counts, whatever its sense. A word in several rows belongs to the first."""

    def __init__(self, kind: str, terms: Sequence[Term]) -> None:
        self._spellings: dict[str, tuple[int, str, list[str]]] = {}
        for number, (_, _, forms) in enumerate(terms):
            for form, words in forms.items():
                for word in words:
                    owner, _, known = self._spellings.setdefault(spelling(word), (number, word, []))
                    if owner == number:
                        known.append(form)
        english = _is_english(self._spellings)
        entries = [entry_of(name, group, forms, english=english) for name, group, forms in terms]
        super().__init__(kind, entries, english=english)
        self.most = min(self.most, len(terms) - 1)
        self._matcher = Matcher(self.words(range(len(terms))))

    def counterfactuals(
        self, text: str, limit: int = MAX_SWAPS, targets: Collection[str] | None = None
    ) -> list[Counterfactual]:
        return super().counterfactuals(text, min(limit, self.most), targets)

    def mentions(self, text: str) -> list[Mention]:
        found = []
        for match in self._matcher.matches(text):
            word = spelling(match[0])
            number, listed, forms = self._spellings[word]
            if self._english and set(forms).isdisjoint(FORMS):
                # The neutral and never-listed words have only the lexicon's forms.
                forms = [*forms, listed_words()[word][1] if word in listed_words() else ADJECTIVE]
            found.append(Mention(match.start(), match.end(), number, listed, tuple(forms)))
        return found
