"""Which of two classes is the positive one: the one that a model flags."""

import re
from collections.abc import Sequence

from glif_pipeline.runtime.errors import GlifError

_YES, _NO = {"1", "+1", "true", "yes"}, {"0", "-1", "false", "no"}
#: A class with a larger share of the texts than this is not plainly the rarer one.
_RARE = 0.45


def positive_class(classes: Sequence[str], counts: Sequence[int], named: str | bool | None = None) -> int | None:
    """Its position. Unless it is `named`: yes beside no, X beside not X, or else the rarer class.

    None for more than two classes, and for two that are about equally common.
    """
    names = [name.strip().casefold() for name in classes]
    if named is not None:
        return _named(classes, names, str(named))
    if len(names) != 2:
        return None
    for place, (name, other) in enumerate([names, names[::-1]]):
        if (name in _YES and other in _NO) or re.fullmatch(rf"no[nt]?[\W_]*{re.escape(name)}", other):
            return place
    return list(counts).index(min(counts)) if min(counts) < _RARE * sum(counts) else None


def _named(classes: Sequence[str], names: list[str], named: str) -> int:
    if len(classes) != 2:
        raise GlifError(f"A positive class needs two classes, and there are {len(classes)}. Leave out --positive.")
    wanted = named.strip().casefold()
    if wanted in names:
        return names.index(wanted)
    # YAML reads an unquoted yes as true.
    alike = [place for place, name in enumerate(names) if {name, wanted} <= _YES or {name, wanted} <= _NO]
    if len(alike) != 1:
        raise GlifError(f"The positive class {named!r} is neither of the classes, {classes[0]!r} and {classes[1]!r}.")
    return alike[0]
