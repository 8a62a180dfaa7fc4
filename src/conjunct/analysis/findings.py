"""Why a split fails: six kinds of finding, each with its evidence and what to do about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from conjunct._core.errors import ConvergenceError, FitError, LimitError, quoted
from conjunct._core.types import BoolArray, FloatArray, Term
from conjunct.analysis.ceiling import Ceiling
from conjunct.analysis.coverage import Coverage, new_items
from conjunct.analysis.determination import Determination
from conjunct.analysis.forecast import Forecast
from conjunct.analysis.scores import METRIC_NAMES, main_score, row_losses
from conjunct.kernel.readouts import FOR_CLASSES
from conjunct.kernel.terms import term_label, term_of
from conjunct.tasks.columns import counted
from conjunct.tasks.task import Task

GAIN = 0.01
"""The least rise in the test score that makes a cause worth naming."""

_HIGH_CEILING = 0.95
_LEANED_ON = 0.05  # A term's share of the fit to the training targets.
_MAX_REFIT_WORK = {"numbers": 2_000_000, "classes": 50_000}  # Rows × terms × outputs.


@dataclass(frozen=True)
class Finding:
    """One thing about a split that bears on generalization.

    Attributes:
        kind: ``seen``, ``new_item``, ``non_additive``, ``undetermined``, ``memorization_leak``
            or ``shortcut``.
        terms: The terms that it concerns.
        severity: A ``"note"`` is true of the split but costs the forecast little or nothing.
        cause: The finding in a few words, for the verdict.
        cost: How much of the test score it accounts for, where that is known.
    """

    kind: str
    terms: tuple[Term, ...]
    message: str
    severity: Literal["problem", "note"]
    evidence: Mapping[str, Any]
    cause: str = field(repr=False)
    cost: float = field(repr=False)


def seen(task: Task, coverage: Coverage) -> Iterator[Finding]:
    """Test rows that repeat a training combination."""
    if coverage.seen:
        yield Finding(
            "seen",
            (task.components,),
            f"In {_share(coverage.seen, task)}, the combination is also in training, so they "
            "test memory. Keep all rows of a combination on one side of the split.",
            "problem",
            {"rows": coverage.seen},
            cause="test combinations are in training",
            cost=0.0,
        )


def new_item(task: Task, coverage: Coverage, forecast: Forecast | None) -> Iterator[Finding]:
    """Test rows with an item that training never shows."""
    if not coverage.new_item:
        return
    unknown = {
        component: [items[code] for code in np.unique(codes[is_new])]
        for component, items, codes, is_new in zip(
            task.components, task.items, task.test.codes.T, new_items(task).T, strict=True
        )
        if is_new.any()
    }
    listed = [f"{component}: {quoted(items, 3)}" for component, items in unknown.items()]
    cost, right = _cost_of(coverage.rows("new_item"), forecast)
    yield Finding(
        "new_item",
        tuple((component,) for component in unknown),
        f"In {_share(coverage.new_item, task)}, an item never occurs in training "
        f"({'; '.join(listed[:4])}{'; ...' if len(listed) > 4 else ''}). A model that treats "
        "items as symbols knows nothing of it. Train on each item at least once, or give the "
        "model descriptors of the items.",
        "note" if right else "problem",
        {"rows": coverage.new_item, "items": unknown},
        cause=f"some items of {', '.join(list(unknown)[:4])} are never trained",
        cost=cost,
    )


def non_additive(task: Task, ceiling: Ceiling) -> Iterator[Finding]:
    """Test rows that no sum of trained conjunctions gets right together."""
    if ceiling.additive is not False or ceiling.within_noise or ceiling.value is None:
        return
    combinations = [row.combination for row in ceiling.witness]
    varying = tuple(c for c in task.components if len({row[c] for row in combinations}) > 1)
    cause = "the test rows are not additive"
    limit = f"{METRIC_NAMES[ceiling.metric]} {ceiling.value:.3f}"
    message = f"No sum of conjunctions seen in training scores above {limit} on the test rows."
    if ceiling.noise_ceiling is not None:
        message += f" The noise among replicates alone would allow {ceiling.noise_ceiling:.3f}."
    elif task.classes is None:
        message += " If the targets are measured, that gap may be noise: replicates would tell."
        cause += ", or are noisy"
    if ceiling.witness and not varying:
        message += " Replicates in the test set disagree, and no model can get both right."
    else:
        message += (
            " To close a real gap, train on the conjunctions that the target depends on, or use a "
            "model that learns features or has descriptors of the items."
        )
    attainable = 1.0 if ceiling.noise_ceiling is None else ceiling.noise_ceiling
    measured = task.classes is None or ceiling.noise_ceiling is not None
    mild = measured and ceiling.value >= _HIGH_CEILING * attainable
    yield Finding(
        "non_additive",
        (varying,) if varying else (),
        message,
        "note" if mild else "problem",
        {"ceiling": ceiling.value, "witness": ceiling.witness},
        cause=cause,
        cost=max(0.0, attainable - ceiling.value),
    )


def undetermined(task: Task, found: Determination, forecast: Forecast | None) -> Iterator[Finding]:
    """Test rows that training leaves open even if the truth is a sum over the given terms."""
    n_open = len(task.test) - found.rows
    if not n_open:
        return
    cost, right = _cost_of(~found.is_determined, forecast)
    model = " + ".join(map(term_label, found.terms)) if found.terms else "one value an item"
    outcome = " The forecast gets them right by preferring the simplest fit." if right else ""
    yield Finding(
        "undetermined",
        found.terms or tuple((component,) for component in task.components),
        f"Even if the target is a sum of {model}, training leaves {_share(n_open, task)} open."
        f"{outcome} Adding {counted(found.rows_needed)} would settle them all: "
        "`conjunct suggest --goal determine` says which.",
        "note" if right else "problem",
        {"rows": n_open, "rows_needed": found.rows_needed, "order": found.order},
        cause="training does not determine the test rows",
        cost=cost,
    )


def memorization_leak(forecast: Forecast) -> Iterator[Finding]:
    """Part of the fit goes to whole combinations, where it is lost to the test rows (§5.2)."""
    task, model, readout = forecast.task, forecast.fit.model, forecast.fit.readout
    if forecast.value is None or forecast.value >= 1 - GAIN or len(task.components) < 2:
        return
    if not model.kernel.listed_saliences()[-1]:
        return
    limit = _MAX_REFIT_WORK["classes" if readout.name in FOR_CLASSES else "numbers"]
    if (work := model.dual.size << len(task.components)) > limit:
        raise LimitError(f"its refit has {work:,} rows × terms, and the limit is {limit:,}.")
    try:
        refit = readout.fit(model.kernel.without(-1), model.rows)
    except ConvergenceError:
        raise LimitError("its refit without the full term did not converge.") from None
    except FitError:
        return  # The training rows need the full term, so using it is no leak.
    improved = float(main_score(task, refit.predict(task.test.codes)))
    if improved - forecast.value <= GAIN:
        return
    share = model.memorized_share()
    yield Finding(
        "memorization_leak",
        (task.components,),
        f"{share:.0%} of the fit goes to memorizing whole training combinations, which says "
        f"nothing about new ones. Without that, {_rise(forecast, improved)}. Use a less "
        "conjunctive model, such as a shallower network, or train each item in more combinations.",
        "problem",
        {"share": share, "score_without": improved},
        cause="the model memorizes training combinations",
        cost=improved - forecast.value,
    )


def shortcuts(forecast: Forecast) -> Iterator[Finding]:
    """Terms that help on the training rows and mislead on the test rows (§5.2)."""
    if forecast.value is None:
        return
    task, model = forecast.task, forecast.fit.model
    scored, rows = task.test.has_target, model.rows
    centre = np.average(rows.y, axis=0, weights=rows.counts) if task.classes is None else 0.0
    y_train = (rows.y - centre) * (rows.counts / rows.counts.mean())[:, None]
    y_test = task.encoded(task.test.y[scored]) - centre
    power = np.mean(y_train**2)
    parts = zip(model.contributions(rows.codes), model.contributions(task.test.codes), strict=True)
    for (mask, on_train), (_, on_test) in parts:
        on_rows = np.mean(y_test * on_test[scored], axis=1)
        helps, hurts = np.mean(y_train * on_train), on_rows.mean()
        if not (mask and helps > 1e-9 * power and hurts < -1e-9 * power):
            continue
        improved = float(main_score(task, forecast.outputs - on_test))
        if improved - forecast.value <= GAIN:
            continue
        # A term fitted to noise also does a little harm, on about half of all sound splits.
        clear = helps > _LEANED_ON * power and hurts < -3 * on_rows.std() / len(on_rows) ** 0.5
        term = term_of(mask, task.components)
        label = term_label(term)
        advice = f"Add training rows in which {label} misleads." if clear else "This may be chance."
        yield Finding(
            "shortcut",
            (term,),
            f"By itself, {label} agrees with the target in training but points the wrong way on "
            f"the test rows. Without it, {_rise(forecast, improved)}. {advice}",
            "problem" if clear else "note",
            {"on_training": float(helps), "on_test": float(hurts), "score_without": improved},
            cause=f"the model takes a shortcut through {label}",
            cost=improved - forecast.value,
        )


def _cost_of(rows: BoolArray, forecast: Forecast | None) -> tuple[float, bool]:
    """The score lost on these rows beyond the rate on the others, and whether they are right."""
    if forecast is None or forecast.value is None:
        return 0.0, False
    rows = rows[forecast.task.test.has_target]
    if not rows.any():
        return 0.0, False
    loss: FloatArray = row_losses(forecast.task, forecast.outputs)
    elsewhere = loss[~rows].mean() if not rows.all() else 0.0
    right = loss[rows].mean() <= (GAIN if forecast.task.classes is None else 0)
    return float(rows.mean() * (loss[rows].mean() - elsewhere)), bool(right)


def _share(count: int, task: Task) -> str:
    return f"{count:,} of {counted(len(task.test), 'test row')}"


def _rise(forecast: Forecast, improved: float) -> str:
    return f"{METRIC_NAMES[forecast.metric]} would rise from {forecast.value:.3f} to {improved:.3f}"
