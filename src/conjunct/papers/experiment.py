"""How an experiment declares its runs, its claims and its figures.

An experiment is a module with an ``EXPERIMENT``, listed in ``registry``. Its jobs return named
tables. The tables of one name are stacked, with each job's settings as their first columns, and
are written as CSV. Claims and figures are made from those tables alone.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from conjunct.report.text import number
from conjunct.sweep.jobs import Job

Tables: TypeAlias = Mapping[str, pd.DataFrame]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Something that a paper says, set against a check that can fail.

    Attributes:
        name: The claim in a few words. It is unique within its experiment.
        paper: What the paper reports, and where.
        measured: What came out here, with its spread over seeds where there are any.
        check: What had to be so for the claim to hold, tolerance included.
        why: What is known of why it would not hold. It is shown only if it does not.
    """

    name: str
    paper: str
    measured: str
    check: str
    holds: bool | np.bool_
    why: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "holds", bool(self.holds))


@dataclass(frozen=True)
class Plate:
    """A figure, the name of its files (such as ``fig3``), and its caption."""

    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """One part of a paper.

    A job that raises ``MissingExtraError`` is listed as left out. If others of the experiment
    ran, ``claims`` and ``figures`` get the tables of those.

    Attributes:
        title: What it is about.
        covers: The paper's figures and tables that it stands for.
        jobs: Its runs, given whether the budget is the full one. Put the longest first.
        budgets: What the default budget and the full one run, in a sentence each, if they differ.
    """

    title: str
    covers: str
    jobs: Callable[[bool], Iterable[Job]]
    claims: Callable[[Tables], Iterable[Claim]]
    figures: Callable[[Tables], Iterable[Plate]]
    budgets: tuple[str, str] | None = None


def spread(values: ArrayLike, digits: int = 2) -> str:
    """``0.50 ± 0.03``: the mean over seeds and the standard deviation."""
    array = np.asarray(values, dtype=float)
    mean = number(float(array.mean()), digits)
    return f"{mean} ± {number(float(array.std(ddof=1)), digits)}" if array.size > 1 else mean


def listed(values: ArrayLike, digits: int = 2) -> str:
    """``0.50, 0.75``."""
    return ", ".join(number(value, digits) for value in np.asarray(values, dtype=float).ravel())
