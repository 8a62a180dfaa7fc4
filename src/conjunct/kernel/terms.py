"""Terms as bit masks of components, and Möbius inversion over them."""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import comb

from conjunct._core.types import FloatArray, IntArray, Term
from conjunct.tasks.components import find_component

MAX_COMPONENTS = 16
"""The most components whose 2**n terms are listed one by one."""


def mask_of(term: Iterable[str], components: Sequence[str]) -> int:
    """The bit mask of a term given by name. Bit ``c`` stands for ``components[c]``."""
    mask = 0
    for name in [term] if isinstance(term, str) else term:
        mask |= 1 << components.index(find_component(components, str(name)))
    return mask


def positions(mask: int) -> list[int]:
    """The positions of a term's components."""
    return [c for c in range(mask.bit_length()) if mask >> c & 1]


def term_of(mask: int, components: Sequence[str]) -> Term:
    """A term by name."""
    return tuple(components[c] for c in positions(mask))


def term_label(term: Term) -> str:
    """A term as people read it: ``context × feature1``."""
    return " × ".join(term) or "constant"


def terms_up_to(order: int, n_components: int) -> list[int]:
    """Every term of at most ``order`` components, the smaller first, from the empty one."""
    return [
        sum(1 << c for c in chosen)
        for size in range(order + 1)
        for chosen in itertools.combinations(range(n_components), size)
    ]


def count_terms(order: int, n_components: int) -> int:
    """The length of ``terms_up_to``, without listing them."""
    return sum(math.comb(n_components, size) for size in range(order + 1))


def highest_order(n_components: int, max_terms: int) -> int:
    """The highest order, and at least 1, up to which there are at most ``max_terms`` terms."""
    order = 1
    while order < n_components and count_terms(order + 1, n_components) <= max_terms:
        order += 1
    return order


def orders(n_components: int) -> IntArray:
    """The number of components in each term, indexed by mask."""
    return np.bitwise_count(np.arange(1 << n_components)).astype(np.intp)


def saliences(similarity: FloatArray) -> FloatArray:
    """Split similarities into what each term adds (Möbius inversion, Eq. 4).

    Solves ``similarity[S] = sum(salience[T] for T ⊆ S)``. Both arrays have a last axis of
    length 2**n_components, indexed by mask.
    """
    return _sum_over_subsets(similarity, -1.0)


def similarities(salience: FloatArray) -> FloatArray:
    """The inverse of ``saliences``."""
    return _sum_over_subsets(salience, 1.0)


def _sum_over_subsets(values: FloatArray, sign: float) -> FloatArray:
    result = np.array(values, dtype=float, order="C")
    for c in range(result.shape[-1].bit_length() - 1):
        pairs = result.reshape(-1, 2, 1 << c)
        pairs[:, 1] += sign * pairs[:, 0]
    return result


def subset_counts(n_components: int, max_order: int | None = None) -> FloatArray:
    """``[k, j]``: how many terms of order j two rows have in common if they share k components.

    It takes saliences by order to similarities by overlap count.
    """
    sizes = np.arange(n_components + 1)
    return np.asarray(
        comb(sizes[:, None], sizes[: None if max_order is None else max_order + 1]), dtype=float
    )


def saliences_by_order(similarity: FloatArray) -> FloatArray:
    """``saliences`` for similarities by overlap count, on a last axis of n_components + 1.

    It stops at order 64. Past that, nothing is left of a salience but rounding.
    """
    size = min(similarity.shape[-1], 65)
    return np.stack([np.diff(similarity, n=k)[..., 0] for k in range(size)], axis=-1)
