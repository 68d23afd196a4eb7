"""What a Python file imports, names and declares, found without running it."""

import ast
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from glif_pipeline.runtime.errors import GlifError

PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Source:
    text: str
    #: The full name behind each name that an import binds, such as "numpy.linalg.norm" for "norm".
    bound: dict[str, str]
    imports: set[str]
    strings: set[str]
    classes: list[ast.ClassDef]


def module_file(module: str, project: Path = Path()) -> Path | None:
    """The file of one of the package's modules or the project's. A library's has none."""
    root = PACKAGE.parent if module.partition(".")[0] == PACKAGE.name else project
    stem = root / module.replace(".", "/")
    return next((path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file()), None)


def read_source(module: str, path: Path) -> Source:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    try:
        return _parsed(path.read_bytes(), package)
    except SyntaxError as error:
        raise GlifError(f"{path}, line {error.lineno}: {error.msg}.") from None


@cache
def _parsed(code: bytes, package: str) -> Source:
    tree, imports, strings = ast.parse(code), set(), set()
    bound: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
            bound |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            origin = ".".join([*parents, *filter(None, [node.module])])
            imports |= {origin, *(f"{origin}.{alias.name}" for alias in node.names)}
            bound |= {alias.asname or alias.name: f"{origin}.{alias.name}" for alias in node.names}
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    return Source(code.decode(errors="replace"), bound, imports, strings, classes)


def class_constant(module: str, attribute: str, project: Path = Path(), name: str | None = None) -> str | None:
    """The string that a class, or else one of its bases, assigns to `attribute`. By default, of any class."""
    if (path := module_file(module, project)) is None:
        return None
    source = read_source(module, path)
    for node in reversed([node for node in source.classes if name in (None, node.name)]):
        for line in node.body:
            match line:
                case ast.Assign([ast.Name(target)], ast.Constant(str(value))) | ast.AnnAssign(
                    ast.Name(target), _, ast.Constant(str(value))
                ) if target == attribute:
                    return value
        for base in map(ast.unparse, node.bases):
            first, dot, rest = base.partition(".")
            origin, _, base_name = (source.bound.get(first, first) + dot + rest).rpartition(".")
            if found := class_constant(origin or module, attribute, project, base_name):
                return found
    return None
