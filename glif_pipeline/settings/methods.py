"""The `methods` block: each method's file and candidate settings, found without importing it."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.source_files import PACKAGE, class_constant
from glif_pipeline.settings.validation import unknown

PAPER_METHODS = ("baseline", "glif", "glif_nrw", "sensei", "sensr", "clp", "dann", "vada", "wda")
Blocks = Mapping[str, Any]


@dataclass(frozen=True)
class Block:
    module: str
    #: As the method's class declares it: features, rewriting, smoothing or tuning.
    kind: str
    #: The candidate values of each setting.
    values: dict[str, list[Any]]

    @property
    def base(self) -> str | None:
        """The method whose logits this one smooths, or whose encoder it tunes further."""
        return self.values.get("base", [None])[0] if self.kind in ("smoothing", "tuning") else None

    def candidates(self, budget: int) -> list[dict[str, Any]]:
        """The whole grid, or a fixed random part of it if it is larger than the budget."""
        size = prod(map(len, self.values.values()))
        chosen = []
        for number in sorted(random.Random(0).sample(range(size), min(size, budget))):
            candidate = {}
            for key, values in self.values.items():
                number, place = divmod(number, len(values))
                candidate[key] = values[place]
            chosen.append(candidate)
        return chosen


def resolve(name: str, blocks: Blocks, project: Path = Path(), chain: tuple[str, ...] = ()) -> Block:
    if name not in blocks:
        raise unknown("method", name, blocks)
    if name in chain:
        raise GlifError(f"These methods are `like` each other in a circle: {', '.join(chain)}.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)):
        raise GlifError(f"A method's name is lower-case letters, digits and underscores, not {name!r}.")
    if not isinstance(blocks[name] or {}, Mapping):
        raise GlifError(f"methods.{name} must be a block of settings, not {blocks[name]!r}.")
    block = dict(blocks[name] or {})
    if "like" in block:
        parent = resolve(str(block.pop("like")), blocks, project, (*chain, name))
    elif (project / "methods" / f"{name}.py").is_file():
        parent = _declared(f"methods.{name}", project)
    elif (PACKAGE / "methods" / f"{name}.py").is_file():
        parent = _declared(f"glif_pipeline.methods.{name}", project)
    else:
        raise unknown("method", name, [other for other in blocks if other != name])
    values = dict(parent.values)
    for key, value in block.items():
        listed = value if isinstance(value, list) else [value]
        if not listed or any(isinstance(item, list | dict) for item in listed) or (key == "base" and listed[1:]):
            many = "" if key == "base" else ", or a list of candidates"
            raise GlifError(f"The setting methods.{name}.{key} is {value!r}: give one value{many}.")
        values[key] = list(dict.fromkeys(map(_canonical, listed)))
    return Block(parent.module, parent.kind, dict(sorted(values.items())))


def _declared(module: str, project: Path) -> Block:
    return Block(module, class_constant(module, "kind", project) or "features", {})


def reference_of(block: Block) -> str:
    """The method that is trained the same way, with no regard to fairness."""
    return "tuned" if block.kind == "tuning" else "baseline"


def methods_to_run(wanted: list[str] | str, blocks: Blocks, project: Path = Path()) -> dict[str, Block]:
    """The wanted methods with the references, bases and controls that they need."""
    resolved = {name: resolve(name, blocks, project) for name in blocks}
    listed = [name.strip().lower() for name in (wanted.split(",") if isinstance(wanted, str) else wanted)]
    sets = {"paper": PAPER_METHODS, "all": tuple(blocks), "": ()}
    names = {name for item in listed for name in sets.get(item, (item,))} or {"baseline"}
    for name in sorted(names):
        block = resolve(name, blocks, project)
        names.add(reference_of(block))
        if block.base is not None:
            _check_base(name, block, resolve(block.base, blocks, project))
            names.add(block.base)
        for domains in block.values.get("domains", []):
            controls = [key for key, other in resolved.items() if other.module.endswith(".control")]
            names.update([key for key in controls if resolved[key].values.get("domains") == [domains]][:1])
    return {name: resolved[name] for name in blocks if name in names}


def _check_base(name: str, block: Block, base: Block) -> None:
    if block.kind == "smoothing" and base.kind not in ("features", "rewriting"):
        raise GlifError(f"methods.{name}.base must be a method that is trained on features, and {block.base} is not.")
    if block.kind == "tuning" and (base.kind != "tuning" or base.base or len(base.candidates(2)) > 1):
        raise GlifError(
            f"methods.{name}.base must be a method that tunes the encoder, with no base of its own and one value "
            f"for each setting, and {block.base} is not."
        )


def _canonical(value: Any) -> Any:
    """One form for 3 and 3.0, and for 1e-5, which YAML reads as a string."""
    try:
        number = value if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return value
    return int(number) if isinstance(number, float) and number.is_integer() else number
