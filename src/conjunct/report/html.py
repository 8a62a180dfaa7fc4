"""Self-contained HTML pages. Every value is escaped, so users' text stays text."""

import base64
import io
import warnings
from importlib.metadata import version
from typing import Any

import matplotlib as mpl
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure


def render_page(template: str, package: str = "conjunct.report", **context: Any) -> str:
    """Fill a template from a package's ``templates`` folder. It may extend ``base.html``."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("conjunct.report")])
    pages = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(version=version("conjunct"), **context)


def embed(figure: Figure) -> str:
    """A figure as a ``data:`` address for an image. The browser sets its text, in any script."""
    svg = io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "conjunct"}
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
