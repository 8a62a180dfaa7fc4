"""The options that the graph commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from conjunct.cli._console import show_notes

if TYPE_CHECKING:
    from conjunct.corpora.corpus import Corpus
    from conjunct.graph.scoring import Spreading

NetworkFile = Annotated[Path, typer.Argument(metavar="FILE.ctn", help="A saved network.")]
# The library checks each choice, so that Python and the command line refuse it in the same words.
MethodName = Annotated[
    Any,
    typer.Option(parser=str, metavar="ctn|lon|ppmi|frequency", help="The network or a baseline."),
]
PartOfSpeech = Annotated[
    str | None, typer.Option(metavar="TAG", help="Keep to words that are usually NOUN, VERB, ...")
]
PhraseColumns = Annotated[
    str, typer.Option(metavar="A,B", help="The columns that hold the phrase, in order.")
]

_BROKEN_SHOWN = 3


@dataclass(frozen=True, kw_only=True)
class CorpusSource:
    """Where sentences come from, and what is done to them."""

    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER...", help="Brackets, CoNLL-U or raw text, packed or not."
        ),
    ]
    keep: Annotated[
        str,
        typer.Option(
            metavar="all|content", help="Content: nouns, names, verbs, adjectives, adverbs."
        ),
    ] = "all"
    lemmas: Annotated[bool, typer.Option(help="Use lemmas, where the input gives them.")] = True
    lowercase: Annotated[bool, typer.Option(help="Put words in lower case.")] = True
    punctuation: Annotated[bool, typer.Option(help="Keep punctuation.")] = False
    by_pos: Annotated[
        bool, typer.Option("--by-pos", help="Give each part of speech its own node: cut/VERB.")
    ] = False
    binarize: Annotated[
        str,
        typer.Option(metavar="head|left|right|none", help="Where to start joining a wide node."),
    ] = "head"
    format: Annotated[
        str,
        typer.Option(metavar="auto|penn|plain|conllu|text|lines", help="What the files hold."),
    ] = "auto"
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The spaCy model that parses raw text.")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding, if it is detected wrongly.")
    ] = None
    skip_broken: Annotated[
        bool, typer.Option("--skip-broken", help="Count broken sentences and go on.")
    ] = False

    def open(self) -> "Corpus":
        """The corpus, not yet read."""
        from conjunct.io.corpus import read_corpus

        return read_corpus(**asdict(self))


def show_corpus_notes(corpus: "Corpus") -> None:
    """Say what was guessed or skipped in reading a corpus."""
    show_notes(corpus.notes)
    show_notes(f"skipped {fault}" for fault in corpus.skipped[:_BROKEN_SHOWN])
    if corpus.skipped:
        show_notes([f"broken sentences skipped: {len(corpus.skipped):,}."])


@dataclass(frozen=True, kw_only=True)
class SpreadingOptions:
    """How activation spreads. The defaults are the paper's rule."""

    skip_edge: Annotated[
        bool, typer.Option(help="Bar the step between the two words of a phrase that was seen.")
    ] = True
    extra_steps: Annotated[
        int, typer.Option(metavar="N", help="Count paths this much longer than the shortest.")
    ] = 1
    discount: Annotated[
        float, typer.Option(metavar="X", help="Divide by the candidate's count to this power.")
    ] = 0.0

    def load(self) -> "Spreading":
        """The rule."""
        from conjunct.graph.scoring import Spreading

        return Spreading(**asdict(self))
