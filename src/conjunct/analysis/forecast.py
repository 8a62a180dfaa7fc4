"""What a kernel model, or a wide network, will answer on the test rows."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, quoted
from conjunct._core.types import FloatArray
from conjunct.analysis.scores import Scores, answerable, best_classes, score, unanswerable
from conjunct.kernel.fitting import Fit, fit
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, LEARNED, Geometry, GeometryLike
from conjunct.kernel.terms import term_label
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.columns import counted
from conjunct.tasks.conjunctions import combination_codes
from conjunct.tasks.task import Task

INTERVAL_LEVEL = 0.95


@dataclass(frozen=True, eq=False, kw_only=True)
class Forecast(Scores):
    """A fitted readout's ``Scores``, with its predictions and their conjunctions.

    Attributes:
        outputs: Shape (n_test_rows, n_outputs), laid out as ``Task.encoded``.
        half_width: With a learned geometry and numbers, that of each row's 95% interval.
    """

    task: Task = field(repr=False)
    fit: Fit = field(repr=False)
    outputs: FloatArray = field(repr=False)
    half_width: FloatArray | None = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)

    @property
    def geometry(self) -> Geometry:
        """The geometry that was used, or learned."""
        return self.fit.geometry

    @property
    def interval_coverage(self) -> float | None:
        """The share of test targets that lie in their intervals."""
        scored = self.task.test.has_target
        if self.half_width is None or not scored.any():
            return None
        inside = np.abs(self.task.test.y - self.outputs[:, 0]) <= self.half_width
        return float(inside[scored].mean())

    def settings(self) -> dict[str, object]:
        """What was fitted. A learned geometry comes with its terms, noise and intervals' record."""
        readout = self.fit.readout
        settings: dict[str, object] = {
            "geometry": LEARNED if self.fit.learned else str(self.geometry),
            "readout": readout.name,
            "alpha": readout.alpha,
            "intercept": readout.intercept,
        }
        if self.fit.learned:
            terms = self.variance_shares().to_dict("records")
            settings |= {"terms": terms, "interval_coverage": self.interval_coverage}
        return settings

    def variance_shares(self) -> pd.DataFrame:
        """Each term's ``components``, ``salience``, and ``share`` of all variance, noise included.

        Terms of salience 0 are left out, as are all where there are too many to list.
        """
        kernel = self.fit.model.kernel
        listed = {} if kernel.salience is None else self.geometry.saliences(kernel.components)
        rows = [(term, salience) for term, salience in listed.items() if term and salience]
        table = pd.DataFrame(rows, columns=["components", "salience"]).astype({"salience": float})
        return table.assign(
            share=table["salience"] / (kernel.scale + (self.fit.readout.alpha or 0))
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each test row: ``prediction``, and ``low`` and ``high`` if there are intervals.

        Classes have ``tied``, where the prediction is only the first of equals, and two classes
        have the ``decision`` value, positive for the second.
        """
        first = self.outputs[:, 0]
        columns: dict[str, object] = {"prediction": first}
        if self.task.classes is not None:
            best = best_classes(self.task, self.outputs)
            columns["prediction"] = np.array(self.task.classes, dtype=object)[best.argmax(axis=1)]
            if len(self.task.classes) == 2:
                columns["decision"] = first
            columns["tied"] = best.sum(axis=1) > 1
        if self.half_width is not None:
            columns |= {"low": first - self.half_width, "high": first + self.half_width}
        return pd.DataFrame(columns, index=self.task.test.frame.index)

    def coefficients(self) -> pd.DataFrame:
        """Every conjunction's coefficient (Eq. 7), with its ``term``, ``items`` and ``order``."""
        return self.fit.model.coefficients(self._output_names)

    def explain(self, row: int | Mapping[str, object]) -> pd.DataFrame:
        """The coefficients that sum to one prediction.

        ``row`` is a position among the test rows, from 0, or an item for each component.
        """
        task = self.task
        if isinstance(row, Mapping):
            codes = combination_codes(task, row)[None]
        elif 0 <= row < len(task.test):
            codes = task.test.codes[[row]]
        else:
            raise InputError(f"there is no such test row: the task has {len(task.test):,}.")
        items = task.combinations(codes).to_numpy().tolist()
        table = self.fit.model.explain(codes, items, self._output_names).drop(columns="row")
        if "class" in table:
            table = table[table["class"].isin(np.array(task.classes)[answerable(task)])]
        return table

    def groups(self, by: Callable[[dict[str, str]], Hashable | None] | None = None) -> pd.DataFrame:
        """The coefficients' ``mean_magnitude``, by term or by any other grouping.

        ``by`` takes a conjunction as {component: item} and gives its group, or ``None``.
        """
        return group_coefficients(self.coefficients(), by)

    @property
    def _output_names(self) -> tuple[str, ...] | None:
        return self.task.classes if self.outputs.shape[1] > 1 else None


def forecast(
    task: Task,
    *,
    geometry: GeometryLike = DEFAULT_GEOMETRY,
    readout: str | None = None,
    alpha: float | None = None,
    intercept: bool = True,
) -> Forecast:
    """Fit the training rows and predict the test rows.

    Args:
        task: A task with a target.
        geometry: A ``Geometry``, similarities by overlap count, text such as ``"nngp:erf:3"``,
            or ``"learned"``.
        readout: ``"min-norm"`` (the default for numbers), ``"ridge"``, ``"max-margin"`` (the
            default for classes) or ``"logistic"``.
        alpha: The penalty of ridge and logistic; 1 by default. Giving it selects them.
        intercept: Whether to fit an unpenalised constant.
    """
    fitted = fit_task(task, geometry, readout, alpha, intercept)
    outputs = fitted.model.predict(task.test.codes)
    half_width = None
    if fitted.learned and task.classes is None:
        deviation = np.sqrt(fitted.posterior().predictive_variance(task.test.codes))
        half_width = NormalDist().inv_cdf((1 + INTERVAL_LEVEL) / 2) * deviation
    notes = list(fitted.notes)
    if readout is None and alpha is None and fitted.readout.name == "logistic":
        notes.append(
            f"replicates disagree on the class in {len(fitted.model.rows.disagreeing):,} "
            "combinations, which max-margin cannot fit, so the readout is logistic."
        )
    if (lost := unanswerable(task)).any():
        names = [(task.classes or ())[int(label)] for label in np.unique(task.test.y[lost])]
        notes.append(
            f"training lacks or excludes the class of {counted(lost.sum(), 'test row')} "
            f"({quoted(names, 4)}), so no trained model gets them right."
        )
    return Forecast(
        **vars(score(task, outputs)),
        task=task,
        fit=fitted,
        outputs=outputs,
        half_width=half_width,
        notes=tuple(notes),
    )


def fit_task(
    task: Task, geometry: GeometryLike, readout: str | None, alpha: float | None, intercept: bool
) -> Fit:
    """Fit a task's training rows."""
    if task.target is None or not len(task.train):
        raise InputError("a forecast needs training rows with a target. Name the target column.")
    classes = task.classes is not None
    if classes and answerable(task).sum() < 2:
        raise InputError(
            f"the training rows hold fewer than two classes of {task.target!r}, so there is "
            "nothing to learn. Check the split, or set the target type to number."
        )
    return fit(TrainingSet.of(task), geometry, readout, alpha, intercept=intercept, classes=classes)


def group_coefficients(
    coefficients: pd.DataFrame, by: Callable[[dict[str, str]], Hashable | None] | None = None
) -> pd.DataFrame:
    """Each ``group``'s number of ``coefficients`` and their ``mean_magnitude`` (D.2.4)."""
    conjunctions = zip(coefficients["term"], coefficients["items"], strict=True)
    if by is None:
        groups: list[Hashable | None] = [
            term_label(term) if term else None for term, _ in conjunctions
        ]
    else:
        groups = [by(dict(zip(term, items, strict=True))) for term, items in conjunctions]
    magnitudes = pd.DataFrame({"group": groups, "magnitude": coefficients["coefficient"].abs()})
    grouped = magnitudes.groupby("group", sort=False)["magnitude"]
    return grouped.agg(coefficients="size", mean_magnitude="mean").reset_index()
