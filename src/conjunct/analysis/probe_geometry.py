"""Measure a representation's geometry from its activations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from conjunct._core.errors import InputError, LimitError, quoted
from conjunct._core.results import Result
from conjunct._core.types import BoolArray, FloatArray, IntArray, Progress, Term, no_progress
from conjunct.analysis.distances import distances_by_term, ratio, unit_mean
from conjunct.analysis.recording import Recording
from conjunct.kernel import terms
from conjunct.kernel.geometry import Geometry
from conjunct.tasks.columns import as_frame, counted
from conjunct.tasks.components import component_columns, component_notes, read_components

MAX_COMPONENTS = 12
MAX_CELLS = 100_000_000
"""The most rows × units, and the most terms × units."""

_ROUNDING = 1e-9


@dataclass(frozen=True)
class TermEstimate:
    """One term's place in a measured geometry. Intervals are 95%; NaN is what cannot be told.

    Attributes:
        similarity: Of combinations that share exactly this term: 0 for none, 1 for all.
        uncorrected: The same with the noise left in.
        salience: What the term adds to its own subsets. Saliences sum to 1.
    """

    components: Term
    similarity: float
    similarity_low: float
    similarity_high: float
    uncorrected: float
    salience: float
    salience_low: float
    salience_high: float


@dataclass(frozen=True, eq=False)
class GeometryProbe(Result):
    """The geometry of some activations.

    Attributes:
        repeats: The fewest and the most rows that a combination has.
        structure: The share of the variance of distances between combinations that their overlap
            explains, with noise removed. It is 1 for a compositionally structured code.
        terms: Every term but the empty one, the smaller first.
        clipped: The terms of negative salience, which ``geometry`` takes for 0.
        geometry: The valid geometry that is left, with saliences that sum to 1 again.
    """

    components: tuple[str, ...]
    rows: int
    units: int
    combinations: int
    repeats: tuple[int, int]
    structure: float
    terms: tuple[TermEstimate, ...]
    clipped: tuple[Term, ...]
    notes: tuple[str, ...]
    geometry: Geometry = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """One row a term."""
        frame = pd.DataFrame(list(self.terms))
        return frame.assign(components=frame["components"].map(terms.term_label)).rename(
            columns={"components": "term"}
        )


def probe_geometry(
    activations: Any,
    labels: Any,
    *,
    components: Sequence[str] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> GeometryProbe:
    """Estimate each term's similarity, κ_S = 1 − d_S / d_∅, and its salience.

    d_S is the mean squared distance between combinations that share exactly S. Rows with the same
    combination are repeats, whose noise must be independent. The order of rows does not matter.

    Args:
        activations: Shape (n_rows, ...). Each further entry is a unit; NaN is a missing value.
        labels: A DataFrame with each row's items.
        components: Its columns that hold items: by default, all of them.
        seed: Decides how repeats are grouped for the intervals and for ``structure``.
        progress: Called as the intervals are computed.
    """
    frame = as_frame(labels)
    names = component_columns(frame, list(frame.columns) if components is None else components)
    values = _as_units(activations, len(frame), len(names))
    read = read_components([frame], names)
    present = ~np.isnan(values)
    notes = [*component_notes(read), *_missing_notes(present)]
    rows = present.any(axis=1)
    values = values[np.ix_(rows, present.any(axis=0))]
    recording = Recording(values, read.codes[0][rows], np.random.default_rng(seed))

    by_unit = distances_by_term(recording.means, recording.index)
    _refuse_no_baseline(by_unit, names)
    estimate = _estimate(unit_mean(by_unit))
    raw = _estimate(unit_mean(distances_by_term(recording.means.uncorrected(), recording.index)))
    margin = _margin(_without_each_unit(by_unit), recording.without_each_fold(progress))
    low, high = estimate - margin, estimate + margin
    masks = terms.terms_up_to(len(names), len(names))[1:]
    estimates = tuple(
        TermEstimate(
            terms.term_of(mask, names),
            *(float(array[0, mask]) for array in (estimate, low, high, raw)),
            *(float(array[1, mask]) for array in (estimate, low, high)),
        )
        for mask in masks
    )
    kept = {term.components: term.salience for term in estimates if term.salience > _ROUNDING}
    total = sum(kept.values())
    return GeometryProbe(
        components=names,
        rows=len(values),
        units=values.shape[1],
        combinations=len(recording.codes),
        repeats=(int(recording.repeats.min()), int(recording.repeats.max())),
        structure=recording.structure(),
        terms=estimates,
        clipped=tuple(term.components for term in estimates if term.salience < -_ROUNDING),
        notes=(*notes, *_estimate_notes(estimates, recording.repeats)),
        geometry=Geometry.from_saliences({t: value / total for t, value in kept.items()}, names),
    )


def _estimate(distances: FloatArray) -> FloatArray:
    """Similarities, then saliences, from distances by term: shape (2, ..., n_terms)."""
    similarity = 1 - ratio(distances, distances[..., :1])
    filled = similarity.copy()
    unknown = np.isnan(similarity).reshape(-1, similarity.shape[-1]).all(axis=0)
    orders = terms.orders(similarity.shape[-1].bit_length() - 1)
    # A term that no pair shares exactly cannot be told from those above it, which take its part.
    for order in np.unique(orders[unknown]):
        masks = unknown & (orders == order)
        filled[..., masks] = 0
        filled[..., masks] = -terms.saliences(filled)[..., masks]
    return np.stack([similarity, np.where(unknown, np.nan, terms.saliences(filled))])


def _without_each_unit(by_unit: FloatArray) -> FloatArray:
    known, values = np.isfinite(by_unit), np.nan_to_num(by_unit)
    return ratio(values.sum(axis=0) - values, known.sum(axis=0) - known)


def _margin(*jackknives: FloatArray) -> FloatArray:
    """Half a 95% interval, from the summed variances of each way to leave data out."""
    squares = [
        stats.t.ppf(0.975, len(left) - 1) ** 2 * (len(left) - 1) * _estimate(left).var(axis=1)
        for left in jackknives
        if len(left) > 1
    ]
    return np.asarray(np.sqrt(sum(squares)) if squares else np.nan)


def _as_units(activations: Any, n_rows: int, n_components: int) -> FloatArray:
    try:
        values = np.asarray(activations)
        usable = values.dtype.kind in "biufO" and values.ndim > 0 and values.size > 0
    except (TypeError, ValueError, RuntimeError):
        usable = False
    if not usable:
        raise InputError("activations must be an array of real numbers, with a row for each label.")
    if len(values) != n_rows:
        raise InputError(
            f"there are {counted(n_rows)} of labels, but the activations have shape "
            f"{values.shape}. Their first axis must have one entry for each row."
        )
    if n_components > MAX_COMPONENTS:
        raise LimitError(f"a probe takes up to {MAX_COMPONENTS} components, not {n_components}.")
    if (cells := values.size // n_rows * max(n_rows, 1 << n_components)) > MAX_CELLS:
        raise LimitError(
            f"the probe would hold {cells:,} values, and the limit is {MAX_CELLS:,}. "
            "Use a random sample of the units."
        )
    try:
        values = np.where(pd.isna(values), np.nan, values).astype(float).reshape(n_rows, -1)
    except (TypeError, ValueError):
        raise InputError("activations must be numbers, but some are text.") from None
    if np.isinf(values).any() or np.isnan(values).all():
        raise InputError("activations must be finite numbers, with NaN only where one is missing.")
    return values


def _refuse_no_baseline(by_unit: FloatArray, components: Sequence[str]) -> None:
    baseline = unit_mean(by_unit)[0]
    if np.isnan(baseline):
        raise InputError(
            f"no two rows differ in all of {quoted(components)}, so there is no distance to "
            "measure the others against. Leave out a component."
        )
    if baseline <= 0:
        raise InputError(
            "combinations differ no more than their repeats do, so there is no geometry to "
            "measure. Check that the labels are in the order of the activations."
        )


def _missing_notes(present: BoolArray) -> Iterator[str]:
    rows, units = present.any(axis=1), present.any(axis=0)
    for kept, noun in ((rows, "row"), (units, "unit")):
        if not kept.all():
            yield f"left out {counted(np.count_nonzero(~kept), noun)} with no values."
    if missing := int(rows.sum() * units.sum() - present.sum()):
        yield f"skipped {counted(missing, 'missing value')}, unit by unit."


def _estimate_notes(estimates: Sequence[TermEstimate], repeats: IntArray) -> Iterator[str]:
    if repeats.max() == 1:
        yield "no combination has repeats, so any noise stays in and looks like conjunctive coding."
    elif lone := np.count_nonzero(repeats == 1):
        yield f"the noise of {counted(lone, 'combination')} with one row is taken from the others."
    if unknown := [terms.term_label(t.components) for t in estimates if np.isnan(t.similarity)]:
        yield (
            f"no two combinations share exactly {quoted(unknown, 4)}, so any salience there is "
            "counted with the larger terms."
        )
