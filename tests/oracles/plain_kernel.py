"""The kernel theory as its definitions read, with no thought for speed."""

import itertools

import numpy as np
import pandas as pd

import conjunct as cj


def all_terms(n_components, up_to=None):
    sizes = range((n_components if up_to is None else up_to) + 1)
    return [term for size in sizes for term in itertools.combinations(range(n_components), size)]


def gram(left, right, salience):
    """Σ δ_S over the terms S on which two rows agree. ``salience`` is keyed by positions."""
    left, right = np.asarray(left), np.asarray(right)
    total = np.zeros((len(left), len(right)))
    for term, value in salience.items():
        total += value * (left[:, None, list(term)] == right[None, :, list(term)]).all(axis=2)
    return total


def one_hot(rows, terms, known):
    """A column for each conjunction that the ``known`` rows have."""
    columns = sorted({(term, tuple(row[c] for c in term)) for row in known for term in terms})
    return np.array(
        [[tuple(row[c] for c in term) == items for term, items in columns] for row in rows], float
    ).reshape(len(rows), len(columns))


def random_rows(rng, n_rows, n_components, n_items):
    return rng.integers(n_items, size=(n_rows, n_components))


def random_saliences(rng, n_components, memory=None):
    """Some terms are absent. ``memory`` fixes the full term's salience."""
    terms = all_terms(n_components)
    salience = {
        term: rng.uniform(0.1, 1) * (len(term) == 1 or rng.random() < 0.7) for term in terms
    }
    salience[terms[-1]] = rng.uniform(0.1, 1) if memory is None else memory
    return salience


def geometry_of(salience):
    """The same saliences, for columns called x0, x1, ..."""
    return cj.Geometry.from_saliences({tuple(f"x{c}" for c in t): v for t, v in salience.items()})


def task_of(codes, y, n_train, **options):
    """Rows of codes as a task, whose first rows train."""
    frame = pd.DataFrame(codes).add_prefix("x")
    return cj.Task.from_frame(
        frame.assign(y=y), components=list(frame), target="y", train_rows=n_train, **options
    )
