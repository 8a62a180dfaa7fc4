"""The experiments that need no training, run whole."""

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from conjunct.papers.reproduction import reproduce
from conjunct.tasks.builtin import load

NAMES = ("depth", "addition", "cdm", "margins", "taxonomy", "instruments-graph", "bridge")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="module")
def sections(folder):
    return {section.name: section for section in reproduce(folder, NAMES).sections}


def test_the_verdicts_are_those_in_the_manual(sections):
    assert tuple(sections) == NAMES
    failing = [claim for s in sections.values() for claim in s.claims if not claim.holds]
    assert [claim.name for claim in failing] == [
        "The model that fails leans on context and memorization"
    ]


@pytest.mark.parametrize("name", NAMES)
def test_figures_and_data_are_written_and_linked(sections, folder, name):
    section, page = sections[name], (folder / "index.html").read_text(encoding="utf-8")
    files = [f"{plate.name}.{kind}" for plate in section.plates for kind in ("png", "pdf")]
    files += [f"{table}.csv" for table in section.tables]
    assert sorted(files) == sorted(path.name for path in (folder / name).iterdir())
    assert all(f'"{name}/{file}"' in page for file in files)


def test_the_cdm_map_has_the_reference_counts(sections, folder):
    scores = pd.read_csv(folder / "cdm" / "map.csv")
    assert list(scores.query("accuracy == 1").groupby("task").size()) == [1606, 1423, 827]


def test_the_small_lead_of_max_margin_is_no_rounding_error(sections):
    task, similarity = load("instruments-2-linked"), np.array([0, 0.371068, 1])
    train, test = (
        similarity[(rows.codes[:, None] == task.train.codes).sum(axis=2)]
        for rows in (task.train, task.test)
    )
    machine = SVC(C=1e10, kernel="precomputed", tol=1e-10)
    instruments = [index for index, name in enumerate(task.classes) if name != "none"]
    values = [machine.fit(train, task.train.y == i).decision_function(test) for i in instruments]
    second, first = np.sort(values, axis=0)[-2:]
    row = sections["bridge"].tables["tasks"].query("readout == 'max-margin'")
    assert row["lead"].item() == pytest.approx((first - second).min(), rel=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_every_claim_can_fail(sections, name):
    """Scrambled measurements must break each check at least once."""
    section, rng = sections[name], np.random.default_rng(0)
    unbroken = {claim.name for claim in section.claims}
    measured = {"k1_of_2", "k1_over_k2_of_3", "k2_of_3", "slope", "error", "margin", "accuracy"}
    measured |= {"train", "test", "magnitude", "additive", "ceiling", "strictly_ranked", "lead"}

    def scrambled(table):
        names = [key for key in table if key in measured or key.startswith("exp")]
        flat = rng.random() < 0.3
        picks = rng.integers(len(table), size=1 if flat else len(table)).repeat(
            len(table) if flat else 1
        )
        return table.assign(**{key: table[key].to_numpy()[picks] for key in names})

    for _ in range(60):
        tables = {key: scrambled(table) for key, table in section.tables.items()}
        unbroken -= {claim.name for claim in section.experiment.claims(tables) if not claim.holds}
        if not unbroken:
            break
    assert not unbroken
