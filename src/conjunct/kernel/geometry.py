"""How similar a representation makes two rows, given the components that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from conjunct._core.errors import InputError, quoted
from conjunct._core.types import FloatArray, Term
from conjunct.kernel import terms
from conjunct.kernel.gram import Kernel, too_many_terms
from conjunct.kernel.random_networks import Activation, moments_of, network_similarities

DEFAULT_GEOMETRY = "ntk:relu:1"
LEARNED = "learned"

ByOverlap: TypeAlias = Sequence[float] | FloatArray
ByTerm: TypeAlias = Mapping[Any, float]
"""Keys are terms: tuples of component names, or a single name."""

_ROUNDING = 1e-12


class Geometry(ABC):
    """A compositionally structured kernel (Definition 3.1).

    Two rows that share exactly the components S have *similarity* κ_S. What the term S adds to
    its own subsets is its *salience* δ_S. A geometry is valid if no salience is negative.
    """

    @staticmethod
    def from_similarities(values: ByOverlap | ByTerm) -> "Geometry":
        """From the similarity at 0, 1, ... shared components, or from that of every term."""
        if not isinstance(values, Mapping):
            return _ByOverlap(_numbers(values)).checked()
        names = _names_in(values)
        similarity = _by_mask(values, names, missing=np.nan)
        similarity[0] = np.nan_to_num(similarity[0])
        for mask in np.flatnonzero(np.isnan(similarity))[:1]:
            label = terms.term_label(terms.term_of(int(mask), names))
            raise InputError(f"the geometry gives no similarity for the term {label}.")
        return _ByTerm(names, tuple(terms.saliences(similarity).tolist())).checked()

    @staticmethod
    def from_saliences(
        values: ByOverlap | ByTerm, components: Sequence[str] | None = None
    ) -> "Geometry":
        """From the salience of a term of 0, 1, ... components, or of each term by name.

        Terms that are not named have salience 0. ``components`` defaults to those named.
        """
        if not isinstance(values, Mapping):
            salience = _numbers(values)
            highest = int(np.flatnonzero(salience).max(initial=0))
            similarity = terms.subset_counts(len(salience) - 1, highest) @ salience[: highest + 1]
            return _ByOverlap(tuple(similarity.tolist())).checked()
        names = _names_in(values) if components is None else tuple(components)
        return _ByTerm(names, tuple(_by_mask(values, names, missing=0.0).tolist())).checked()

    @staticmethod
    def nngp(
        activation: str | Activation = "relu",
        hidden_layers: int = 1,
        *,
        negative_slope: float = 0.01,
    ) -> "Geometry":
        """The last hidden layer of a wide random network on one-hot items.

        ``activation`` is a name or any vectorised function. ``negative_slope`` is leaky ReLU's.
        """
        return _Network("nngp", activation, hidden_layers, negative_slope)

    @staticmethod
    def ntk(
        activation: str | Activation = "relu",
        hidden_layers: int = 1,
        *,
        negative_slope: float = 0.01,
    ) -> "Geometry":
        """The tangent kernel of the same network: what it does when trained in the lazy regime."""
        return _Network("ntk", activation, hidden_layers, negative_slope)

    @staticmethod
    def of(value: "GeometryLike") -> "Geometry":
        """A geometry from similarities, or from text such as ``0,0.4,1`` or ``ntk:relu:1``."""
        if isinstance(value, Geometry):
            return value
        if isinstance(value, Mapping):
            return Geometry.from_similarities(value)
        if not isinstance(value, str):
            return _ByOverlap(_numbers(value))
        kind, *rest = value.strip().lower().split(":")
        try:
            if kind not in ("ntk", "nngp"):
                numbers = [float(part) for part in value.split(",")]
            else:
                activation, layers = [*rest, *("relu", "1")[len(rest) :]]
                depth = int(layers)
        except ValueError:
            raise InputError(
                f"{value!r} is not a geometry. Give similarities such as 0,0.4,1, a network such "
                "as ntk:relu:1 or nngp:erf:3, 'learned', "
                "or a .json file (in Python, through read_geometry)."
            ) from None
        if kind in ("ntk", "nngp"):
            return _Network(kind, activation, depth)
        return _ByOverlap(_numbers(numbers))

    @property
    def components(self) -> tuple[str, ...] | None:
        """The components that it is for, if it is given by term."""
        return None

    def by_overlap(self, n_components: int) -> FloatArray:
        """The similarity at 0, 1, ... ``n_components`` shared components."""
        raise InputError("this geometry is given term by term, not by overlap count.")

    def saliences(self, components: Sequence[str]) -> dict[Term, float]:
        """Each term's salience, the smaller terms first."""
        return _by_name(self.kernel(components).listed_saliences(), components)

    def similarities(self, components: Sequence[str]) -> dict[Term, float]:
        """Each term's similarity, the smaller terms first."""
        return _by_name(terms.similarities(self.kernel(components).listed_saliences()), components)

    @abstractmethod
    def kernel(self, components: Sequence[str]) -> Kernel:
        """The geometry as arrays, for rows with these components."""


GeometryLike: TypeAlias = Geometry | str | ByOverlap | ByTerm


@dataclass(frozen=True)
class _ByOverlap(Geometry):
    similarity: tuple[float, ...]

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self.similarity)

    def checked(self) -> Geometry:
        self.kernel([f"component {c}" for c in range(1, len(self.similarity))])
        return self

    def by_overlap(self, n_components: int) -> FloatArray:
        if len(self.similarity) != n_components + 1:
            raise InputError(
                f"the geometry {self} has {len(self.similarity)} similarities, but "
                f"{n_components} components need {n_components + 1}: one for each number of "
                f"shared components from 0 to {n_components}."
            )
        return np.array(self.similarity)

    def kernel(self, components: Sequence[str]) -> Kernel:
        similarity = self.by_overlap(len(components))
        salience = terms.saliences_by_order(similarity)
        for order in np.flatnonzero(salience < -_rounding_by_order(similarity)).tolist():
            if order:
                raise _invalid(tuple(components[:order]), salience[order])
        return _overlap_kernel(tuple(components), similarity)


@dataclass(frozen=True)
class _Network(Geometry):
    kind: str
    activation: str | Activation
    hidden_layers: int
    negative_slope: float = 0.01

    def __post_init__(self) -> None:
        moments_of(self.activation, self.negative_slope)
        if not isinstance(self.hidden_layers, Integral) or not 0 <= self.hidden_layers <= 1000:
            raise InputError(f"a network has 0 to 1,000 hidden layers, not {self.hidden_layers}.")

    def __str__(self) -> str:
        name = getattr(self.activation, "__name__", self.activation)
        return f"{self.kind}:{name}:{self.hidden_layers}"

    def by_overlap(self, n_components: int) -> FloatArray:
        moments = moments_of(self.activation, self.negative_slope)
        return network_similarities(
            moments, self.hidden_layers, n_components, tangent=self.kind == "ntk"
        )

    def kernel(self, components: Sequence[str]) -> Kernel:
        return _overlap_kernel(tuple(components), self.by_overlap(len(components)))


@dataclass(frozen=True)
class _ByTerm(Geometry):
    names: tuple[str, ...]
    salience: tuple[float, ...]

    @property
    def components(self) -> tuple[str, ...]:
        return self.names

    def __str__(self) -> str:
        return "given by term"

    def checked(self) -> Geometry:
        self.kernel(self.components)
        return self

    def kernel(self, components: Sequence[str]) -> Kernel:
        if sorted(components) != sorted(self.components):
            raise InputError(
                f"the geometry is for the components {quoted(self.components)}, but the rows "
                f"have {quoted(components)}. They are matched by name."
            )
        axes = [self.components[::-1].index(name) for name in reversed(components)]
        salience = np.reshape(self.salience, (2,) * len(axes)).transpose(axes).ravel()
        rounding = _ROUNDING * np.abs(salience).sum()
        for mask in np.flatnonzero(salience < -rounding):
            if mask:
                raise _invalid(terms.term_of(int(mask), components), salience[mask])
        return Kernel.from_saliences(tuple(components), _cleaned(salience, rounding))


def _overlap_kernel(components: tuple[str, ...], similarity: FloatArray) -> Kernel:
    if len(components) > terms.MAX_COMPONENTS:
        return Kernel(components, similarity, None)
    salience = _cleaned(terms.saliences_by_order(similarity), _rounding_by_order(similarity))
    return Kernel.from_saliences(components, salience[terms.orders(len(components))])


def _rounding_by_order(similarity: FloatArray) -> FloatArray:
    # A salience of order k is a sum of 2**k similarities, each rounded.
    summands = 2.0 ** np.arange(len(terms.saliences_by_order(similarity)))
    relative = np.maximum(_ROUNDING, np.finfo(float).eps * summands)
    return np.asarray(relative * np.abs(similarity).max())


def _cleaned(salience: FloatArray, rounding: float | FloatArray) -> FloatArray:
    """Saliences with rounding taken for 0. The constant may be negative, under an intercept."""
    negligible = salience <= rounding
    negligible[0] &= np.abs(salience[0]) <= np.min(rounding)
    return np.where(negligible, 0.0, salience)


def _invalid(term: Term, salience: float) -> InputError:
    return InputError(
        f"no representation has this geometry: the term {terms.term_label(term)} has salience "
        f"{salience:.3g}, and none may be negative. Raise the similarity of rows that share "
        "all of that term, or lower that of rows that share less."
    )


def _numbers(values: Iterable[float]) -> tuple[float, ...]:
    try:
        numbers = tuple(float(value) for value in values)
    except (TypeError, ValueError):
        raise InputError(f"a geometry's values must be numbers, but got {values!r}.") from None
    if not numbers or not np.isfinite(numbers).all():
        raise InputError(f"a geometry's values must be finite numbers, but got {list(numbers)}.")
    return numbers


def _names_in(values: ByTerm) -> tuple[str, ...]:
    named = ([term] if isinstance(term, str) else term for term in values)
    return tuple(dict.fromkeys(name for term in named for name in term))


def _by_mask(values: ByTerm, names: tuple[str, ...], missing: float) -> FloatArray:
    if len(names) > terms.MAX_COMPONENTS:
        raise too_many_terms(len(names))
    masks = [terms.mask_of(term, names) for term in values]
    if len(set(masks)) < len(masks) or len(set(names)) < len(names):
        raise InputError("the geometry names a term or a component twice.")
    array = np.full(1 << len(names), missing)
    array[masks] = _numbers(list(values.values()))
    return array


def _by_name(values: FloatArray, components: Sequence[str]) -> dict[Term, float]:
    masks = terms.terms_up_to(len(components), len(components))
    return {terms.term_of(mask, components): float(values[mask]) for mask in masks}
