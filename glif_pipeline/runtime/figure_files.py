"""How every figure is saved."""

import warnings
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure


def save_figure(figure: Figure, png: Path) -> None:
    """As a PNG, and beside it as a PDF with TrueType fonts, since publishers refuse Type 3."""
    with warnings.catch_warnings(), rc_context({"pdf.fonttype": 42}):
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        figure.savefig(png, dpi=160)
        figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})  # Same figure, same bytes.
