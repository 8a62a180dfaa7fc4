"""The grid of training and test combinations."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from conjunct._core.grouping import distinct
from conjunct._core.types import IntArray
from conjunct.report.style import BLUE, ORANGE, figure, label
from conjunct.report.text import shown_item
from conjunct.tasks.task import Task

_MAX_CELLS = 1000  # To a side.
_MAX_TICKS = 48
_COLOURS = {"neither": "white", "train": BLUE, "test": ORANGE, "both": "black"}


@dataclass(frozen=True, eq=False)
class _Side:
    """Some components' conjunctions, laid along one axis."""

    positions: list[int]
    cell: IntArray
    first: IntArray

    @classmethod
    def of(cls, codes: IntArray, positions: list[int]) -> "_Side":
        first, cell = distinct(codes[:, positions])
        return cls(positions, cell, first)

    def __len__(self) -> int:
        return len(self.first)

    def aligned_with(self, other: "_Side") -> "_Side":
        """Sorted by mean position on the other side, which draws a sparse design as a band."""
        order = np.argsort(
            np.bincount(self.cell, other.cell) / np.bincount(self.cell), kind="stable"
        )
        return _Side(self.positions, np.argsort(order)[self.cell], self.first[order])

    def binned(self) -> IntArray:
        return self.cell.astype(np.int64) * min(len(self), _MAX_CELLS) // len(self)


def split_figure(task: Task) -> Figure:
    """Each combination as a cell. Several components share an axis where there are over two."""
    codes = np.concatenate([task.train.codes, task.test.codes])
    down, across = _sides(task, codes)
    reordered = len(across) > _MAX_TICKS and len(codes) < 0.25 * len(down) * len(across)
    reordered &= len(task.components) == 2
    if reordered:
        across = across.aligned_with(down)
    rows, columns, n_train = down.binned(), across.binned(), len(task.train)
    grid = np.zeros((rows.max() + 1, columns.max() + 1), dtype=np.uint8)
    grid[rows[:n_train], columns[:n_train]] = 1
    grid[rows[n_train:], columns[n_train:]] |= 2
    size = np.clip(0.22 * np.array(grid.shape) + 1.4, 2.6, (6.0, 9.0))
    with figure(size[1] + 0.9, size[0]) as fig:
        ax = fig.subplots()
        colours = ListedColormap(list(_COLOURS.values()))
        ax.imshow(grid, cmap=colours, vmin=0, vmax=3, interpolation="none", aspect="auto")
        _name(ax.yaxis, task, codes, down, "")
        _name(ax.xaxis, task, codes, across, ", sorted to show the pattern" * reordered)
        if max(grid.shape) <= _MAX_TICKS:
            ax.hlines(np.arange(len(down)) + 0.5, *ax.get_xlim(), color="white", linewidth=1)
            ax.vlines(np.arange(len(across)) + 0.5, *ax.get_ylim(), color="white", linewidth=1)
        present = [list(_COLOURS)[kind] for kind in np.unique(grid) if kind]
        fig.legend(
            handles=[Patch(color=_COLOURS[k], label=k) for k in present], loc="outside right upper"
        )
    return fig


def _sides(task: Task, codes: IntArray) -> tuple[_Side, _Side]:
    """Cut the components in two, as evenly as their items allow. The longer side goes across."""
    sizes = np.log([len(items) for items in task.items])
    cut = 1 + int(np.argmin(np.abs(np.cumsum(sizes) - sizes.sum() / 2)[: max(1, len(sizes) - 1)]))
    positions = list(range(len(sizes)))
    first, second = _Side.of(codes, positions[:cut]), _Side.of(codes, positions[cut:])
    return (first, second) if len(first) <= len(second) else (second, first)


def _name(axis: Axis, task: Task, codes: IntArray, side: _Side, remark: str) -> None:
    title = label(" × ".join(task.components[c] for c in side.positions), 50)
    if len(side) <= _MAX_TICKS:
        items = task.combinations(codes[side.first]).iloc[:, side.positions].to_numpy()
        names = [label(" · ".join(map(shown_item, row)), 24) for row in items]
        upright = isinstance(axis, XAxis) and max(map(len, names)) > 2
        axis.set_ticks(range(len(side)), names, rotation=90 * upright, fontsize=8)
    else:
        axis.set_ticks([])
        pooled = f" in {_MAX_CELLS:,} bins" if len(side) > _MAX_CELLS else ""
        title += f" ({len(side):,}{pooled}{remark})"
    axis.set_label_text(title)
