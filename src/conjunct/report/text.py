"""Plain-text building blocks for terminal summaries."""

import math
import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 92


def number(value: float | None, digits: int = 3) -> str:
    """A number to fixed digits, or ``n/a`` where it is undefined."""
    if value is None or not math.isfinite(value):
        return "n/a"
    return f"{round(value, digits) + 0.0:.{digits}f}"  # Adding 0.0 turns -0.0 into 0.0.


def significant(value: float) -> str:
    """A number in unknown units, to four significant digits."""
    return f"{value + 0.0:.4g}"


def shown_item(item: str) -> str:
    """An item as people should see it: a blank one is a level too."""
    return item or "(blank)"


def paragraph(text: str, lead: str = "") -> str:
    """Wrap text, hanging it after ``lead``."""
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1, indent: int = 2
) -> str:
    """Aligned columns: the first ``left`` flush left, the rest flush right."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = ["<" if position < left else ">" for position in range(len(widths))]
    lines = (
        "  ".join(f"{c:{a}{w}}" for c, a, w in zip(row, aligns, widths, strict=True))
        for row in cells
    )
    return "\n".join(" " * indent + line.rstrip() for line in lines)
