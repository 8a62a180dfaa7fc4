import json
import os
from pathlib import Path

import numpy as np
import pytest
from oracles.graphs import PRESERVES, random_trees
from oracles.treebanks import CHEF, CUTS, conllu
from safetensors import safe_open

from conjunct._core.errors import InputError
from conjunct.corpora.corpus import Corpus
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import METHODS
from conjunct.io.corpus import read_corpus, write_corpus
from conjunct.io.networks import read_network, write_network

FIXTURE = Path(__file__).parents[1] / "fixtures" / "network-v1.ctn"


def test_the_first_version_of_the_format_still_opens():
    network = read_network(FIXTURE)
    fresh = SemanticNetwork.from_corpus(Corpus.from_trees(PRESERVES))
    assert network.summary() == fresh.summary()
    for method in METHODS:
        assert network.infer("preserve pepper", method=method) == fresh.infer(
            "preserve pepper", method=method
        )


def test_the_file_is_safetensors_and_holds_only_integers(tmp_path):
    write_network(read_network(FIXTURE), tmp_path / "a.ctn")
    with safe_open(tmp_path / "a.ctn", "numpy") as file:
        assert json.loads(file.metadata()["conjunct"])["version"] == 1
        names = file.keys()
        assert {file.get_tensor(name).dtype.kind for name in names} == {"i", "u"}
    # The safetensors library wrote the fixture.
    assert (tmp_path / "a.ctn").read_bytes() == FIXTURE.read_bytes()


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_network(read_network(FIXTURE), tmp_path / "pipe")
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == FIXTURE.read_bytes()
    assert (tmp_path / "pipe").is_fifo()


def test_the_bytes_do_not_depend_on_the_order_of_the_files(tmp_path):
    for seed in range(2):
        write_corpus(Corpus.from_trees(random_trees(seed)), tmp_path / f"{seed}.ptb")
    (tmp_path / "a.conllu").write_text(conllu(CHEF, "Ran/run/VERB/0/root"))
    (tmp_path / "b.conllu").write_text(conllu(CUTS, "ran/rin/VERB/0/root"))
    files, contents = sorted(tmp_path.iterdir()), set()
    for seed in range(6):
        corpus = read_corpus(np.random.default_rng(seed).permutation(files))
        write_network(SemanticNetwork.from_corpus(corpus), tmp_path / "a.ctn")
        contents.add((tmp_path / "a.ctn").read_bytes())
    assert len(contents) == 1


def test_a_file_cut_anywhere_is_called_truncated(tmp_path):
    content = FIXTURE.read_bytes()
    for size in (*range(0, len(content), 37), len(content) - 1):
        (tmp_path / "a.ctn").write_bytes(content[:size])
        with pytest.raises(InputError, match="truncated"):
            read_network(tmp_path / "a.ctn")


def test_a_newer_file_and_a_foreign_one_are_explained(tmp_path):
    path = tmp_path / "a.ctn"
    path.write_bytes(FIXTURE.read_bytes().replace(b'version\\": 1', b'version\\": 2'))
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        read_network(path)
    path.write_text("(preserve pepper)\n")
    with pytest.raises(InputError, match="not a saved network"):
        read_network(path)


def test_damage_anywhere_gives_answers_or_our_own_error(tmp_path):
    content, rng, refused = FIXTURE.read_bytes(), np.random.default_rng(0), 0
    for position in range(0, len(content), 3):
        path = tmp_path / f"{position}.ctn"
        byte = rng.choice([0, 1, 5, 48, 57, 255])
        path.write_bytes(content[:position] + bytes([byte]) + content[position + 1 :])
        try:
            network = read_network(path)
            for method in METHODS:
                network.infer("preserve pepper", method=method, explain=method in ("ctn", "lon"))
        except InputError:
            refused += 1
    assert refused > len(content) / 6
