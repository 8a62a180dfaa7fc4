"""How a network grows: building it from a bracket file, opening it, and a batch of queries.

Sentences average 20 words, drawn by Zipf's law from 500,000. They are drawn independently, so
fewer phrases repeat than in real text, and the network is larger.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import conjunct as cj
from benchmarks.harness import GROWTH_HEADER, growth

SIZES = (10_000, 100_000, 1_000_000)
N_WORDS, N_SHAPES, N_PAIRS = 500_000, 2000, 1000


def tree_shape(length: int, rng: np.random.Generator) -> str:
    """A Penn tree of nodes with two or three children, and ``%s`` for each word."""
    if length == 1:
        return f"({rng.choice(['NN', 'VB', 'DT', 'IN'])} %s)"
    cuts = np.unique([0, length, *rng.integers(1, length, size=rng.integers(1, 3))])
    children = " ".join(tree_shape(size, rng) for size in np.diff(cuts))
    return f"({rng.choice(['NP', 'VP', 'PP', 'S'])} {children})"


def write_treebank(path: Path, n_sentences: int) -> None:
    rng = np.random.default_rng(0)
    lengths = 1 + rng.negative_binomial(3, 3 / 22, N_SHAPES)
    shapes = [f"(ROOT {tree_shape(length, rng)})\n" for length in lengths]
    vocabulary = np.array([f"w{rank}" for rank in range(N_WORDS)], object)
    chances = 1 / np.arange(1, N_WORDS + 1) ** 1.1
    with path.open("w") as file:
        for _ in range(n_sentences // N_SHAPES):
            words = iter(rng.choice(vocabulary, lengths.sum(), p=chances / chances.sum()))
            for shape, length in zip(shapes, lengths, strict=True):
                file.write(shape % tuple(islice(words, length)))


def warm_up(folder: Path) -> None:
    """Load the compiled code, which is no part of any job."""
    (folder / "tiny.ptb").write_text(f"(X {' '.join(f'(NN w{n})' for n in range(99))})")
    network = cj.SemanticNetwork.from_corpus(cj.read_corpus(folder / "tiny.ptb"))
    network.infer("w0 w1")
    network.relate("w0", "w1")


def building(folder: Path, size: int) -> Callable[[], object]:
    write_treebank(folder / "trees.ptb", size)
    warm_up(folder)

    def job() -> None:
        network = cj.SemanticNetwork.from_corpus(cj.read_corpus(folder / "trees.ptb"))
        cj.write_network(network, folder / f"{size}.ctn")

    return job


def asking(folder: Path, candidates: list[str] | None, size: int) -> Callable[[], object]:
    warm_up(folder)
    return lambda: cj.read_network(folder / f"{size}.ctn").infer("w90 w700", candidates=candidates)


def batch(folder: Path, threads: int, size: int) -> Callable[[], object]:
    warm_up(folder)
    network = cj.read_network(folder / f"{size}.ctn")
    network.relate("w0", "w1")
    ranks = np.random.default_rng(0).integers(2000, size=(N_PAIRS, 2))
    pairs = [(f"w{source}", f"w{target}") for source, target in ranks]
    return lambda: network.log_relatedness(pairs, threads=threads)


if __name__ == "__main__":
    print(GROWTH_HEADER)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        growth("Build and save a network (sentences)", partial(building, folder), SIZES)
        growth("Open it, score two candidates", partial(asking, folder, ["w300", "w500"]), SIZES)
        growth("Open it, rank every word", partial(asking, folder, None), SIZES)
        growth(f"{N_PAIRS:,} word pairs, one thread", partial(batch, folder, 1), SIZES[-1:])
        growth(f"{N_PAIRS:,} word pairs, two threads", partial(batch, folder, 2), SIZES[-1:])
