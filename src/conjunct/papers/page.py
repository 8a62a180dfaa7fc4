"""A reproduction as one HTML page, and as a summary for the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from conjunct.io.files import write_text
from conjunct.report.html import render_page
from conjunct.report.text import paragraph

if TYPE_CHECKING:
    from conjunct.papers.reproduction import Reproduction


def write_page(result: "Reproduction", folder: Path) -> None:
    """Write ``index.html``, beside the figures and tables that it links to."""
    html = render_page("reproduction.html", "conjunct.papers", result=result)
    write_text(html, folder / "index.html")


def summary(result: "Reproduction", folder: Path) -> str:
    """Each claim with its verdict and what was measured, then the count."""
    lines = []
    for section in result.sections:
        lines.append(f"{section.name}: {section.experiment.covers}")
        for claim in section.claims:
            text = f"{claim.name}: {claim.measured}."
            if claim.holds:
                lines.append(paragraph(text, "  holds  "))
            else:
                lines.append(paragraph(f"{text} Needed: {claim.check}. {claim.why}", "  FAILS  "))
        lines.append("")
    held = sum(claim.holds for claim in result.claims)
    lines.append(f"{held} of {len(result.claims)} claims hold. See {folder / 'index.html'}.")
    return "\n".join(lines)
