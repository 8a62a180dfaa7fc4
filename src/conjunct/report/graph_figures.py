"""Draw the paths behind an inference."""

import textwrap
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from conjunct._core.errors import InputError
from conjunct.graph.answers import Inference, Path
from conjunct.report.style import PALETTE, figure

_MOST_ROWS, _MOST_COLUMNS = 40, 12


def plot_paths(inference: Inference) -> Figure:
    """One path a row, from a word of the phrase to the best candidate, as thick as its share."""
    paths = inference.paths[:_MOST_ROWS]
    if not paths:
        raise InputError(
            "there is no path to draw: no candidate is reached, or none was explained."
        )
    columns = min(max(len(path.nodes) for path in paths), _MOST_COLUMNS)
    sources = list(dict.fromkeys(path.nodes[0] for path in paths))
    with figure(max(5.0, 1.25 * columns + 0.9), 0.62 * len(paths) + 0.7) as drawing:
        axes = drawing.subplots()
        for row, path in enumerate(paths):
            _draw_path(axes, path, row, PALETTE[sources.index(path.nodes[0]) % len(PALETTE)])
        margin = 0.5 / max(columns - 1, 1)
        axes.set(xlim=(-margin, 1 + margin), ylim=(len(paths) - 0.5, -0.5), xticks=[])
        axes.set_yticks(range(len(paths)), [f"{path.share:.1%}" for path in paths])
        axes.set_ylabel("share of the word's activation" if len(paths) > 2 else "share")
        axes.set_title(f"{' '.join(inference.phrase)} → {paths[0].nodes[-1]}")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return drawing


def _draw_path(axes: Axes, path: Path, row: int, colour: str) -> None:
    nodes = path.nodes
    if len(nodes) > _MOST_COLUMNS:
        kept = _MOST_COLUMNS // 2
        nodes = (*nodes[:kept], f"… {len(nodes) - 2 * kept + 1:,} more …", *nodes[1 - kept :])
    places = [position / max(len(nodes) - 1, 1) for position in range(len(nodes))]
    for left, right in pairwise(places):
        axes.plot([left, right], [row, row], color=colour, linewidth=0.8 + 7 * path.share)
    for place, node in zip(places, nodes, strict=True):
        is_word = not node.startswith("(")
        axes.text(
            place,
            row,
            textwrap.fill(node, 17, max_lines=3, placeholder=" …"),
            ha="center",
            va="center",
            fontsize=9 if is_word else 7.5,
            fontweight="bold" if is_word else "normal",
            bbox={"boxstyle": "round" if is_word else "square", "fc": "white", "ec": colour},
        )
