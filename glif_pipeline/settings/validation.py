"""Settings as dataclasses, or a message that names the wrong one."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from typing import Any, cast

from glif_pipeline.runtime.errors import GlifError


def unknown(what: str, name: str, known: Iterable[str]) -> GlifError:
    names = list(known)
    close = get_close_matches(name.rpartition(".")[2], names, 1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return GlifError(f"Unknown {what} '{name}'.{hint} There {'are: ' + ', '.join(names) if names else 'is none'}.")


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter  # Here, as the GPU tests run on nodes that lack it.

    # A dataclass cannot be given a config directly, but inherits that of a container.
    return TypeAdapter(tuple[kind], config=ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True))


def validate[T](kind: type[T], values: Mapping[str, Any], where: str) -> T:
    from pydantic import ValidationError

    if not isinstance(values, Mapping):
        raise GlifError(f"{where} must be a block of settings, not {values!r}.")
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for name in values:
        if name not in names:
            raise unknown("setting", f"{where}.{name}", names)
    try:
        return _adapter(cast(Any, kind)).validate_python((values,))[0]
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join([where, *map(str, first["loc"][1:2])])
        if first["type"] == "missing":
            raise GlifError(f"The setting {name} is missing.") from None
        raise GlifError(f"The setting {name} is {first['input']!r}: {first['msg'].lower()}.") from None
