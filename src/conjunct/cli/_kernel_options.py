"""The options that choose a geometry and a readout."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from conjunct.cli._options import split_names

Terms = Annotated[
    list[str] | None,
    typer.Option(
        "--term", metavar="A,B", help="A term that the target is taken to sum over. Repeatable."
    ),
]


def split_terms(texts: list[str] | None) -> list[list[str]]:
    """The arguments of ``--term``."""
    return [split_names(text) for text in texts or ()]


@dataclass(frozen=True, kw_only=True)
class KernelOptions:
    """A kernel model."""

    geometry: Annotated[
        str,
        typer.Option(
            metavar="G",
            help="Similarities at 0, 1, ... shared components (0,0.4,1), a random network "
            "(ntk:relu:1, nngp:erf:3), learned, or FILE.json.",
        ),
    ] = "ntk:relu:1"
    readout: Annotated[
        Literal["min-norm", "ridge", "max-margin", "logistic"] | None,
        typer.Option(help="By default, min-norm for numbers and max-margin for classes."),
    ] = None
    alpha: Annotated[
        float | None, typer.Option(min=0, metavar="X", help="The penalty of ridge and logistic.")
    ] = None
    no_intercept: Annotated[bool, typer.Option("--no-intercept", help="Fit no free constant.")] = (
        False
    )

    @property
    def inputs(self) -> list[Path]:
        """The files that will be read, for ``check_outputs``."""
        return [Path(self.geometry)] if self.geometry.lower().endswith(".json") else []

    def arguments(self) -> dict[str, Any]:
        """The same choices, as the keyword arguments of ``audit`` and its kin."""
        from conjunct.io.geometries import read_geometry
        from conjunct.kernel.fitting import is_learned
        from conjunct.kernel.geometry import Geometry

        read = read_geometry if self.inputs else Geometry.of
        return {
            "geometry": self.geometry if is_learned(self.geometry) else read(self.geometry),
            "readout": self.readout,
            "alpha": self.alpha,
            "intercept": not self.no_intercept,
        }
