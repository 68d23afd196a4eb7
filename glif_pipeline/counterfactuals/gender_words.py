"""The paper's gender swap: pronouns, titles and gendered nouns. Names stay as they are."""

import re

from glif_pipeline.counterfactuals.schemes import PairSwap

# Words with a common second sense (master, host, count, miss) are left out.
_PAIRS = """
he/she his/her him/her his/hers himself/herself mr/ms mr/mrs sir/madam man/woman men/women male/female
males/females boy/girl boys/girls gentleman/lady gentlemen/ladies father/mother fathers/mothers dad/mom
dads/moms dad/mum daddy/mommy son/daughter sons/daughters brother/sister brothers/sisters husband/wife
husbands/wives uncle/aunt uncles/aunts nephew/niece nephews/nieces grandfather/grandmother
grandfathers/grandmothers grandpa/grandma grandson/granddaughter grandsons/granddaughters
stepfather/stepmother stepson/stepdaughter boyfriend/girlfriend boyfriends/girlfriends fiance/fiancee
widower/widow king/queen prince/princess actor/actress actors/actresses waiter/waitress
waiters/waitresses chairman/chairwoman businessman/businesswoman businessmen/businesswomen
spokesman/spokeswoman congressman/congresswoman salesman/saleswoman policeman/policewoman
fatherhood/motherhood boyhood/girlhood fraternity/sorority
"""

# No noun phrase starts with these, so before them "her" is an object and "his" stands alone.
_NOT_OWNED = """
a an the this that these those some any to of in on at by for from with without into onto about as than
and or but nor so if because when where while who whom which what why how is are was were has have had
will would can could should be up down out off over through after before during since until around
away again too here there now today tonight yesterday tomorrow alone i you he she it we they me him us
them my your his her its our their something anything nothing everything
"""
_CLOSED_WORDS = frozenset(_NOT_OWNED.split())
_FOLLOWING = re.compile(r"""(?:\s*/\s*|\s+or\s+)(?P<other>his|her)\b|\s+["'“‘(\[$#]*(?P<word>\w[\w-]*)""", re.I)


def _owns_what_follows(match: re.Match[str]) -> bool:
    following = _FOLLOWING.match(match.string, match.end())
    if following and following["other"]:  # "his or her work"
        return True
    return following is not None and following["word"].lower() not in _CLOSED_WORDS


class GenderWordSwap(PairSwap):
    def __init__(self) -> None:
        super().__init__([pair.split("/") for pair in _PAIRS.split()], ("male", "female"), "gender_words", "gender")
        self.matcher.exclude = frozenset({"MS", "MR"})  # a degree or a scan, not a title

    def partner(self, match: re.Match[str]) -> str:
        word = match[0].lower()
        if word == "her":
            return "his" if _owns_what_follows(match) else "him"
        if word == "his":
            return "her" if _owns_what_follows(match) else "hers"
        return super().partner(match)
