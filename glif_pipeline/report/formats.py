"""A table for the terminal, Markdown, LaTeX and a spreadsheet. In each, a user's text stays text."""

import re

import pandas as pd

from glif_pipeline.report.tables import Table
from glif_pipeline.runtime.progress import printable
from glif_pipeline.tables.writing import spreadsheet_safe

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
}


def _joined(table: Table) -> pd.DataFrame:
    blocks = [cells.assign(data=heading) for heading, cells in table.blocks]
    joined = pd.concat(blocks or [pd.DataFrame(columns=["data"])], ignore_index=True).fillna("")
    return joined[sorted(joined.columns, key=lambda name: {"data": 0, "n": 2}.get(name, 1))]


def _grid(cells: pd.DataFrame) -> list[list[str]]:
    return [list(cells.columns), *cells.to_numpy().tolist()]


def terminal(table: Table) -> str:
    lines = [table.title]
    for heading, cells in table.blocks:
        grid = _grid(cells)
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines += ["", f"  {heading}"]
        lines += ["  " + "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in grid]
    return "\n".join(map(printable, [*lines, "", *(f"  {note}" for note in table.notes)])) + "\n"


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", printable(text))

    lines = [f"## {table.title}"]
    for heading, cells in table.blocks:
        header, *rows = ([escaped(cell) for cell in row] for row in _grid(cells))
        ruler = ["---", *["---:"] * (len(header) - 1)]
        lines += [
            "",
            f"### {escaped(heading)}",
            "",
            *(f"| {' | '.join(row)} |" for row in (header, ruler, *rows)),
        ]
    return "\n".join([*lines, *(f"\n{escaped(note)}" for note in table.notes)]) + "\n"


def latex(table: Table) -> str:
    def escaped(text: str) -> str:
        return printable(text).translate(str.maketrans(_LATEX))

    def row(cells: list[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    joined = _joined(table)
    columns = list(joined.columns[1:]) or [""]
    caption = " ".join([table.title.partition(". ")[2] + ".", *table.notes])
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{escaped(caption)}}}",
    ]
    lines += [rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}", r"\toprule", row(columns)]
    for heading, cells in joined.groupby("data", sort=False):
        lines += [r"\midrule", rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{escaped(heading)}}}}} \\"]
        lines += map(row, cells[columns].to_numpy().tolist())
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def csv(table: Table | pd.DataFrame) -> str:
    return spreadsheet_safe(_joined(table) if isinstance(table, Table) else table).to_csv(index=False)
