"""An audit in one line."""

import itertools
from collections.abc import Sequence

import numpy as np

from conjunct.analysis.ceiling import Ceiling
from conjunct.analysis.coverage import Coverage
from conjunct.analysis.determination import Determination
from conjunct.analysis.findings import Finding
from conjunct.analysis.forecast import Forecast
from conjunct.analysis.scores import METRIC_NAMES
from conjunct.tasks.columns import counted
from conjunct.tasks.task import Task

# Of causes that account for as much, the earlier is the deeper one.
_DEPTH = ("new_item", "non_additive", "shortcut", "undetermined", "memorization_leak", "seen")


def verdict(
    task: Task,
    coverage: Coverage,
    ceiling: Ceiling | None,
    forecast: Forecast | None,
    determined: Sequence[Determination],
    findings: Sequence[Finding],
) -> str:
    """Whether a wide network will generalize here and, if not, the main cause."""
    n_test = len(task.test)
    if coverage.seen == n_test:
        return "Does not test generalization: every test combination is in training."
    if forecast is None or forecast.value is None:
        novel = f"{coverage.novel:,} of {counted(n_test, 'test row')} recombine trained items"
        rest = "".join(
            f", and {d.rows:,} are determined at order {d.order}" for d in determined[:1]
        )
        return f"Not scored: {novel}{rest}."
    problems = [finding for finding in findings if finding.severity == "problem"]
    progress = _progress(task, forecast.value)
    score = f"forecast {METRIC_NAMES[forecast.metric]} {round(forecast.value, 2) + 0.0:.2f}"
    if progress >= 0.95:
        caveat = f", but {coverage.seen:,} test rows are in training" if coverage.seen else ""
        return f"Generalizes ({score}){caveat}."
    outcome = "Generalizes in part" if progress > 0.1 else "Does not generalize"
    if progress <= 0.1 and (forecast.spearman or 0) >= 0.5:
        outcome = "Gets the order but not the values"
    cause = _main_cause(task, 1 - forecast.value, ceiling, determined, problems)
    return f"{outcome} ({score}): {cause}."


def _main_cause(
    task: Task,
    gap: float,
    ceiling: Ceiling | None,
    determined: Sequence[Determination],
    problems: Sequence[Finding],
) -> str:
    main = min(problems, key=lambda f: (-round(f.cost, 6), _DEPTH.index(f.kind)), default=None)
    if main is not None and main.cost >= gap / 3:
        return main.cause
    if ceiling and ceiling.noise_ceiling is not None and 1 - ceiling.noise_ceiling >= gap / 2:
        return "noise in the target accounts for most of the rest"
    by_order = [entry for entry in determined if not entry.terms and task.classes is None]
    for lower, higher in itertools.pairwise(by_order):
        needed = (higher.train_r2 or 0) - (lower.train_r2 or 0) > 0.05
        if needed and higher.rows < len(task.test) / 2:
            return (
                f"order {lower.order} is too simple, and training leaves order {higher.order} open"
            )
    return "no one cause accounts for most of the gap" if problems else "the split shows no fault"


def _progress(task: Task, score: float) -> float:
    """How far a score lies from guessing (0) towards perfection (1)."""
    if task.classes is None:
        return score
    guessing = 1 / len(task.classes)
    labels = task.test.y[task.test.has_target].astype(int)
    commonest = np.bincount(labels).max() / len(labels)
    baseline = guessing if commonest == 1 else max(guessing, float(commonest))
    return (score - baseline) / (1 - baseline)
