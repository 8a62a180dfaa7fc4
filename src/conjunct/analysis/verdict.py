"""An audit in one line."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from conjunct.analysis.ceiling import Ceiling
from conjunct.analysis.coverage import Coverage
from conjunct.analysis.determination import Determination
from conjunct.analysis.findings import Finding
from conjunct.analysis.forecast import Forecast
from conjunct.analysis.landscape import Landscape
from conjunct.analysis.scores import METRIC_NAMES, score, unanswerable
from conjunct.tasks.columns import counted
from conjunct.tasks.task import Task

# Of causes that account for as much, the earlier is the deeper one.
_DEPTH = ("new_item", "non_additive", "shortcut", "undetermined", "memorization_leak", "seen")


@dataclass(frozen=True)
class Evidence:
    """The parts of an audit."""

    task: Task
    coverage: Coverage
    ceiling: Ceiling | None
    forecast: Forecast | None
    determined: Sequence[Determination]
    findings: Sequence[Finding]
    landscape: Landscape | None


def verdict(evidence: Evidence) -> str:
    """Whether a wide network will generalize here and, if not, the main cause."""
    task, coverage, forecast = evidence.task, evidence.coverage, evidence.forecast
    if coverage.seen == len(task.test):
        return "Does not test generalization: every test combination is in training."
    if forecast is None or forecast.value is None:
        novel = (
            f"{coverage.novel:,} of {counted(len(task.test), 'test row')} recombine trained items"
        )
        rest = [f", and {d.rows:,} are determined at order {d.order}" for d in evidence.determined]
        return f"Not scored: {novel}{''.join(rest[:1])}."
    # Rows that training has seen would flatter the score, so the others decide.
    unseen = ~coverage.rows("seen")
    fair = replace(task, test=task.test.take(unseen))
    scores = score(fair, forecast.outputs[unseen])
    if scores.value is None:
        return "Does not test generalization: too few test combinations are new to be scored."
    shown = f"forecast {METRIC_NAMES[scores.metric]} {round(scores.value, 2) + 0.0:.2f}"
    if coverage.seen:
        shown += f" without the {counted(coverage.seen, 'test row')} that training has"
    progress = _progress(fair, scores.value)
    if progress >= 0.95:
        return f"Generalizes ({shown})."
    outcome = "Generalizes in part" if progress > 0.1 else "Does not generalize"
    if progress <= 0.1 and (scores.spearman or 0) >= 0.5:
        outcome = "Gets the order but not the values"
    return f"{outcome} ({shown}): {_main_cause(evidence, forecast.value)}."


def _main_cause(evidence: Evidence, value: float) -> str:
    task, ceiling, gap = evidence.task, evidence.ceiling, 1 - value
    if unanswerable(task).sum() >= task.test.has_target.sum() * gap / 3 > 0:
        return "some test rows are of a class that training lacks"
    problems = [finding for finding in evidence.findings if finding.severity == "problem"]
    main = min(problems, key=lambda f: (-round(f.cost, 6), _DEPTH.index(f.kind)), default=None)
    if main is not None and main.cost >= gap / 3 > 0:
        return main.cause
    if ceiling and ceiling.noise_ceiling is not None and 1 - ceiling.noise_ceiling >= gap / 2:
        return "noise in the target accounts for most of the rest"
    best = None if evidence.landscape is None else evidence.landscape.to_dict()["high"]
    if best is not None and best - value >= gap / 2 > 0:
        return f"this geometry suits the task badly, and another scores {best:.2f}"
    by_order = [entry for entry in evidence.determined if not entry.terms and not task.classes]
    for lower, higher in itertools.pairwise(by_order):
        needed = (higher.train_r2 or 0) - (lower.train_r2 or 0) > 0.05
        if needed and higher.rows < len(task.test) / 2:
            return (
                f"order {lower.order} is too simple, and training leaves order {higher.order} open"
            )
    return "no one cause accounts for most of the gap" if problems else "the split shows no fault"


def _progress(task: Task, value: float) -> float:
    """How far a score lies from guessing (0) towards perfection (1)."""
    if task.classes is None:
        return value
    guessing = 1 / len(task.classes)
    labels = task.test.y[task.test.has_target].astype(int)
    commonest = np.bincount(labels).max() / len(labels)
    baseline = guessing if commonest == 1 else max(guessing, float(commonest))
    return (value - baseline) / (1 - baseline)
