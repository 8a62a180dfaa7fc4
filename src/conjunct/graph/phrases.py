"""The phrasal nodes of a Constituent Tree Network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from conjunct._core.types import IntArray
from conjunct.graph.adjacency import Adjacency


@dataclass(frozen=True, eq=False)
class Phrases:
    """Each phrase's children, in order. Phrase p is node ``n_words + p``, after all its children.

    Attributes:
        offsets: Shape (n_phrases + 1,). Where each phrase's children start.
        children: Their nodes.
    """

    offsets: IntArray
    children: IntArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def children_of(self, phrase: int) -> list[int]:
        """The nodes that a phrase joins."""
        return list(self.children[self.offsets[phrase] : self.offsets[phrase + 1]].tolist())

    def find(self, words: Sequence[int], graph: Adjacency) -> int | None:
        """A node whose leaves are these words in this order, however it is bracketed.

        Climbs from the words through the nodes that spell some stretch of them.
        """
        n_words, wanted = graph.n_nodes - len(self), tuple(words)
        spelt: dict[int, tuple[int, ...]] = {word: (word,) for word in wanted}
        latest = list(spelt)
        while latest:
            for node in latest:
                if spelt[node] == wanted:
                    return node
            above = graph.neighbours[graph.edges_from(np.array(latest))[1]]
            above = above[above >= n_words] - n_words
            for end in (0, 1):
                outer = self.children[self.offsets[above + end] - end]
                above = above[np.isin(outer, list(spelt), kind="sort")]
            latest = []
            for phrase in above.tolist():
                children = self.children_of(phrase)
                if n_words + phrase in spelt or not all(child in spelt for child in children):
                    continue
                leaves = tuple(word for child in children for word in spelt[child])
                if any(wanted[i : i + len(leaves)] == leaves for i in range(len(wanted))):
                    spelt[n_words + phrase] = leaves
                    latest.append(n_words + phrase)
        return None

    def label(self, node: int, words: Sequence[str], most: int = 8) -> str:
        """A node in brackets, such as ``(preserve pepper)``, cut short after ``most`` words."""
        parts: list[str] = []
        pending: list[int | None] = [node]
        while pending:
            item = pending.pop()
            if item is None:
                parts.append(")")
            elif most <= 0:
                parts += [] if most else ["…"]
                most = -1
            elif item < len(words):
                parts.append(words[item])
                most -= 1
            else:
                parts.append("(")
                pending += [None, *reversed(self.children_of(item - len(words)))]
        return " ".join(parts).replace("( ", "(").replace(" )", ")")
