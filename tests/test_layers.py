"""No import runs upwards in the table of docs/code.md."""

import re

from glif_pipeline.runtime.source_files import PACKAGE, read_source

TABLE = (PACKAGE.parent / "docs/code.md").read_text().partition("## The packages")[2]
LAYERS = [re.findall(r"`(\w+)/`", cell) for cell in re.findall(r"^\| (`.*?) \|", TABLE, re.MULTILINE)]
DEPTH = {package: depth for depth, packages in enumerate(LAYERS) for package in packages}


def depth(module):
    return DEPTH[module.split(".")[1]]


def test_each_package_imports_only_from_below():
    for path in PACKAGE.glob("*/**/*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        ours = [name for name in read_source(module, path).imports if name.startswith("glif_pipeline.")]
        assert [name for name in ours if depth(name) < depth(module)] == [], module
