"""The readouts as scikit-learn estimators, on columns of items."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from conjunct._core.errors import InputError
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.fitting import fit
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, GeometryLike
from conjunct.kernel.system import Solver
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.columns import factorize
from conjunct.tasks.targets import check_magnitude
from conjunct.tasks.task import one_versus_rest


class _KernelEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        geometry: GeometryLike = DEFAULT_GEOMETRY,
        *,
        readout: str | None = None,
        alpha: float | None = None,
        intercept: bool = True,
        solver: Solver = "auto",
    ) -> None:
        self.geometry = geometry
        self.readout = readout
        self.alpha = alpha
        self.intercept = intercept
        self.solver = solver

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def coefficients(self) -> pd.DataFrame:
        """Each conjunction's ``coefficient`` (Eq. 7), ``term``, ``items`` and ``order``."""
        check_is_fitted(self)
        return self.fit_.model.coefficients(self._output_names())

    def explain(self, X: Any) -> pd.DataFrame:
        """For each ``row`` of X, by position, the coefficients that sum to its output."""
        check_is_fitted(self)
        columns = self._columns(X, reset=False)
        items = np.column_stack([np.array(items, dtype=object)[codes] for codes, items in columns])
        return self.fit_.model.explain(self._codes(columns), items.tolist(), self._output_names())

    def _fit(self, columns: list[tuple[IntArray, list[str]]], y: FloatArray) -> Self:
        check_consistent_length(columns[0][0], y)
        names = getattr(self, "feature_names_in_", [f"x{c}" for c in range(len(columns))])
        codes = np.column_stack([codes for codes, _ in columns])
        rows = TrainingSet.merge(
            tuple(names), tuple(tuple(items) for _, items in columns), codes, y
        )
        self.fit_ = fit(
            rows,
            self.geometry,
            self.readout,
            self.alpha,
            intercept=self.intercept,
            classes=isinstance(self, ClassifierMixin),
            solver=self.solver,
        )
        self.geometry_, self.readout_ = self.fit_.geometry, self.fit_.readout.name
        self.alpha_ = self.fit_.readout.alpha
        return self

    def _outputs(self, X: Any) -> FloatArray:
        check_is_fitted(self)
        return self.fit_.model.predict(self._codes(self._columns(X, reset=False)))

    def _output_names(self) -> list[str] | None:
        classes = getattr(self, "classes_", ())
        return list(classes) if len(classes) > 2 else None

    def _columns(self, X: Any, *, reset: bool) -> list[tuple[IntArray, list[str]]]:
        """Each column as codes into its own items."""
        frame = X.to_pandas() if hasattr(X, "to_pandas") else X
        if not isinstance(frame, pd.DataFrame) or frame.empty:
            X = check_array(frame, dtype=None, ensure_all_finite=False, estimator=self)
            frame = pd.DataFrame(X)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return [factorize(column) for _, column in frame.items()]

    def _codes(self, columns: list[tuple[IntArray, list[str]]]) -> IntArray:
        """Codes into the training items, with -1 for a new one."""
        recoded = []
        for (codes, items), trained in zip(columns, self.fit_.model.rows.items, strict=True):
            known = {item: code for code, item in enumerate(trained)}
            recoded.append(np.array([known.get(item, -1) for item in items])[codes])
        return np.column_stack(recoded)


class KernelRegressor(RegressorMixin, _KernelEstimator):  # type: ignore[misc]
    """Predict a number from columns of items, as a wide network would.

    Every value in X is an item, known only by its text. A conjunction that was not in training
    contributes 0.

    Args:
        geometry: A ``Geometry``, similarities by overlap count, text such as ``"nngp:erf:3"``,
            or ``"learned"``.
        readout: ``"min-norm"`` or ``"ridge"``. By default, ridge if there is an ``alpha``.
        alpha: What ridge adds to the kernel's diagonal; 1 by default.
        intercept: Whether to fit an unpenalised constant.
        solver: ``"fast"`` builds no n×n matrix and ``"dense"`` does. ``"auto"`` picks the cheaper.

    Attributes:
        geometry_: The geometry that was used, or learned.
        readout_: The readout that was used.
        alpha_: Its penalty. With a learned geometry, the noise variance.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X, shape (n_rows, n_components), and y, shape (n_rows,)."""
        columns = self._columns(X, reset=True)
        y = check_array(_targets(self, y), ensure_2d=False, dtype=float, input_name="y")
        check_magnitude(y, "y")
        return self._fit(columns, y[:, None])

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The predictions and, if asked, the standard deviation of a new measurement of each.

        That needs ``geometry="learned"``, since no other has a scale in the target's units.
        """
        predictions = self._outputs(X)[:, 0]
        if not return_std:
            return predictions
        if not self.fit_.learned:
            raise InputError("return_std needs geometry='learned'.")
        codes = self._codes(self._columns(X, reset=False))
        return predictions, np.sqrt(self.fit_.posterior().predictive_variance(codes))


class KernelClassifier(ClassifierMixin, _KernelEstimator):  # type: ignore[misc]
    """Predict a class from columns of items. Many classes are one-versus-rest, by argmax.

    The arguments are those of ``KernelRegressor``, and ``readout`` may also be ``"max-margin"``
    or ``"logistic"``. The default is max-margin, or logistic if there is an ``alpha`` or if
    replicates disagree.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X, shape (n_rows, n_components), and y, shape (n_rows,)."""
        columns = self._columns(X, reset=True)
        y = check_array(_targets(self, y), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class only, and a classifier needs two or more.")
        return self._fit(columns, one_versus_rest(labels, len(self.classes_)))

    def decision_function(self, X: Any) -> FloatArray:
        """Shape (n_rows,), positive for the second of two classes, or (n_rows, n_classes)."""
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict(self, X: Any) -> Any:
        """The class with the largest decision value."""
        decision = self.decision_function(X)
        return self.classes_[
            (decision > 0).astype(int) if decision.ndim == 1 else decision.argmax(1)
        ]

    @available_if(lambda self: getattr(self, "readout_", self.readout) == "logistic")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> FloatArray:
        """Shape (n_rows, n_classes). Only the logistic readout has probabilities."""
        outputs = self._outputs(X)
        odds = expit(np.hstack([-outputs, outputs]) if outputs.shape[1] == 1 else outputs)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _targets(estimator: _KernelEstimator, y: Any) -> Any:
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    return column_or_1d(y, warn=True)
