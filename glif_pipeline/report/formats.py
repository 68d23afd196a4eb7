"""A table for the terminal, Markdown, LaTeX and a spreadsheet. In each, a user's text stays text."""

import re
import textwrap

import pandas as pd

from glif_pipeline.report.glossary import COLUMNS, display_name
from glif_pipeline.report.parts import Table, Verdict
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
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
}
#: What pdfLaTeX cannot set without further packages.
_BEYOND_PDFLATEX = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+")


def _joined(table: Table) -> pd.DataFrame:
    blocks = [cells.assign(data=heading) for heading, cells in table.blocks]
    joined = pd.concat(blocks or [pd.DataFrame(columns=["data"])], ignore_index=True).fillna("")
    fullest_first = [name for cells in sorted(blocks, key=lambda cells: -cells.shape[1]) for name in cells]
    return joined[
        sorted(dict.fromkeys([*fullest_first, "data"]), key=lambda name: {"data": 0, "n": 2, "advice": 2}.get(name, 1))
    ]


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


def terminal_verdict(subject: str, verdict: Verdict) -> str:
    """Wrapped for 80 columns, but for the command, which stays one line to copy."""
    paragraphs = [verdict.headline, *verdict.sentences, verdict.command_caption]
    lines = [f"  {line}" for text in paragraphs for line in textwrap.wrap(text, 76, break_on_hyphens=False)]
    return "\n".join(map(printable, [subject, *lines, *[f"    {verdict.command}"] * bool(verdict.command)])) + "\n"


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
    joined = _joined(table)
    columns = list(joined.columns[1:]) or [""]
    caption = [table.title.partition(". ")[2] + ".", *table.notes]
    caption += ["The best value of an unmarked method is bold."] * bool(table.blocks)
    size, gap = ("small", 3) if len(columns) < 7 else ("scriptsize", 3 if len(columns) < 9 else 1.5)
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        rf"\caption{{{_tex(' '.join(caption))}}}",
        rf"\label{{tab:glif-{table.name}}}",
        rf"\smallskip\centering\{size}\setlength{{\tabcolsep}}{{{gap}pt}}",
        rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}",
        r"\toprule",
        " & ".join(_stacked(header.split(" ", 1)) for header in columns) + r" \\",
    ]
    for heading, cells in joined.groupby("data", sort=False):
        lines += [r"\midrule", rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{_tex(heading)}}}}} \\"]
        rows = zip(*(_tex_column(cells, header) for header in columns), strict=True)
        lines += [" & ".join(row) + r" \\" for row in rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def _tex(text: str) -> str:
    escaped = printable(text).translate(str.maketrans(_LATEX))
    # XeLaTeX and LuaLaTeX get the letters themselves.
    return _BEYOND_PDFLATEX.sub(lambda found: rf"\ifdefined\Umathchar{{}}{found[0]}\else?\fi{{}}", escaped)


def _stacked(lines: list[str]) -> str:
    joined = r"\\".join(map(_tex, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{joined}\end{{tabular}}" if len(lines) > 1 else joined


def _tex_column(cells: pd.DataFrame, header: str) -> list[str]:
    if header == "method":
        named = (method.partition(" ") for method in cells[header])
        return [_tex(display_name(name) + space + mark) for name, space, mark in named]
    if header == "advice":
        return [_stacked(textwrap.wrap(cell, 12)) for cell in cells[header]]
    better = {column.header: column.better for column in COLUMNS.values()}.get(header, -header.endswith(" flips"))
    merit = better * pd.to_numeric(cells[header].str.partition(" ")[0], errors="coerce")
    merit = merit.mask(cells["method"].str.contains(" ") | (better == 0))
    shown = [_stacked(re.split(r" (?=\[)", cell.replace(" ± ", "±"))) for cell in cells[header]]
    return [rf"\textbf{{{cell}}}" if best else cell for cell, best in zip(shown, merit == merit.max(), strict=True)]


def csv(table: Table | pd.DataFrame) -> str:
    return spreadsheet_safe(_joined(table) if isinstance(table, Table) else table).to_csv(index=False)
