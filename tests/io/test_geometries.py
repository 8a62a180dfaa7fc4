import json
from pathlib import Path

import pytest

import conjunct as cj

FIXTURE = Path(__file__).parents[1] / "fixtures" / "geometry-v1.json"


def test_version_1_opens_and_is_matched_by_name(cli):
    # Only item2 matters in this task, and its margin is δ₂ / (δ₂ + δ₁₂).
    result = cli("audit", "--task", "invariance", "--geometry", FIXTURE, "--json").json
    assert result["forecast"]["min_margin"] == pytest.approx(0.5 / 0.9)


def test_a_geometry_reads_back_exactly(tmp_path):
    names, geometry = ["größe", "b", "c"], cj.Geometry.nngp("erf", 3)
    cj.write_geometry(geometry, tmp_path / "g.json", names)
    assert cj.read_geometry(tmp_path / "g.json").saliences(names) == geometry.saliences(names)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "Upgrade conjunct"),
        ({"format": "other"}, "not a geometry file"),
        ({"components": "item1"}, "a list of names"),
        ({"terms": [{"components": ["item1"]}]}, "salience"),
        ({"terms": [{"components": ["item1"], "salience": "high"}]}, "must be numbers"),
        ({"terms": [{"components": ["item1"], "salience": -1}]}, "the term item1 has salience -1"),
        ({"terms": [{"components": ["item3"], "salience": 1}]}, "'item3' is not a component"),
        ({"terms": [{"components": ["item1"], "salience": 1}] * 2}, "twice"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, change, message):
    (tmp_path / "g.json").write_text(json.dumps(json.loads(FIXTURE.read_text()) | change))
    with pytest.raises(cj.InputError, match=message):
        cj.read_geometry(tmp_path / "g.json")


def test_a_file_cut_anywhere_is_our_own_error(tmp_path):
    content = FIXTURE.read_bytes().strip()
    for end in range(0, len(content), 7):
        (tmp_path / "g.json").write_bytes(content[:end])
        with pytest.raises(cj.InputError, match="not JSON"):
            cj.read_geometry(tmp_path / "g.json")
