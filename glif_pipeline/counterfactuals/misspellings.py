"""How people misspell an identity, by accident or to slip past a filter."""

from glif_pipeline.counterfactuals.english.vocabulary import tag

_LOOKALIKES = {"a": "4@", "e": "3", "i": "1", "o": "0", "s": "5"}
# A shorter word's misspellings are too often other words.
_SHORTEST = 5


def misspellings(word: str) -> set[str]:
    """With its letters spaced out, or with one letter as a digit, left out or exchanged with the next."""
    word = word.lower()
    if not word.isalpha():
        return set()
    found = {" ".join(word)}
    for place in range(1, len(word)):
        before, letter, after = word[:place], word[place], word[place + 1 :]
        found |= {before + sign + after for sign in _LOOKALIKES.get(letter, "")}
        if len(word) >= _SHORTEST and after:
            found.add(before + after[0] + letter + after[1:])
            if letter in "aeiou" or letter == after[0]:
                found.add(before + after)
    return {wrong for wrong in found - {word} if not (wrong.isalpha() and tag(wrong))}
