"""No import runs upwards in the table of docs/code.md."""

import re

from glif_pipeline.runtime.source_files import PACKAGE, read_source

ROWS = re.findall(r"^\| `([\w/]+)/` \|", (PACKAGE.parent / "docs/code.md").read_text(), re.MULTILINE)
LAYERS = [f"glif_pipeline.{row.replace('/', '.')}." for row in ROWS]


def depth(module):
    return LAYERS.index(max((layer for layer in LAYERS if f"{module}.".startswith(layer)), key=len))


def test_each_package_imports_only_from_below():
    for path in PACKAGE.glob("*/**/*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        ours = [name for name in read_source(module, path).imports if name.startswith("glif_pipeline.")]
        assert [name for name in ours if depth(name) < depth(module)] == [], module
