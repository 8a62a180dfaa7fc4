"""From the user's choices, some of them left open, to a fitted model."""

from dataclasses import dataclass

from conjunct._core.errors import InputError
from conjunct.kernel.geometry import LEARNED, Geometry, GeometryLike
from conjunct.kernel.model import KernelModel
from conjunct.kernel.posterior import Posterior
from conjunct.kernel.readouts import Readout, settle_readout
from conjunct.kernel.system import Solver
from conjunct.kernel.training import TrainingSet


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, with the geometry and readout that were settled on."""

    model: KernelModel
    geometry: Geometry
    readout: Readout
    learned: bool

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about how the fit came out."""
        if self.learned and not self.model.kernel.scale:
            return ("no term explains the training rows better than noise: the forecast is flat.",)
        if self.readout.name == "min-norm" and not self.model.interpolates():
            return ("this geometry cannot fit the training rows, so this is a least-squares fit.",)
        return ()

    def posterior(self) -> Posterior:
        """The Gaussian process whose mean is this kernel's ridge fit, with alpha for noise."""
        noise = self.readout.alpha or 0.0
        return Posterior(
            self.model.kernel, self.model.rows, noise, intercept=self.readout.intercept
        )


def is_learned(geometry: GeometryLike) -> bool:
    """Whether the geometry is to be fitted to the training rows."""
    return isinstance(geometry, str) and geometry.strip().lower() == LEARNED


def fit(
    rows: TrainingSet,
    geometry: GeometryLike,
    readout: str | None,
    alpha: float | None,
    *,
    intercept: bool,
    classes: bool,
    solver: Solver = "auto",
) -> Fit:
    """Fit the rows. With no readout named, take the default for their kind of target."""
    learned = is_learned(geometry)
    if learned:
        if readout not in (None, "ridge") or alpha is not None:
            raise InputError(
                "a learned geometry brings its own noise, and so is fitted by ridge with its own "
                "alpha. Leave the readout and alpha out."
            )
        from conjunct.kernel.learning import learn_geometry  # It loads numba.

        best = learn_geometry(rows, intercept=intercept)
        geometry, readout, alpha = best.geometry, "ridge", best.noise
    geometry = Geometry.of(geometry)
    settled = settle_readout(rows, readout, alpha, intercept, classes=classes)
    model = settled.fit(rows.kernel(geometry), rows, solver)
    return Fit(model, geometry, settled, learned)
