"""Generated tables for the benchmarks."""

import itertools

import numpy as np
import pandas as pd


def random_table(n_rows: int, n_items: int) -> pd.DataFrame:
    """Distinct combinations of ``a`` to ``d``. ``y`` has main effects, pair effects and noise."""
    rng = np.random.default_rng(0)
    codes = np.unravel_index(rng.choice(n_items**4, n_rows, replace=False), (n_items,) * 4)
    y = 0.3 * rng.standard_normal(n_rows)
    for column in codes:
        y += rng.standard_normal(n_items)[column]
    for first, second in itertools.combinations(codes, 2):
        y += 0.3 * rng.standard_normal((n_items, n_items))[first, second]
    return pd.DataFrame(dict(zip("abcd", codes, strict=True))).assign(y=y)
