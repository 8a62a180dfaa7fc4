"""Read a corpus from files and folders of treebanks or text."""

import gzip
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TextIO, TypeAlias, get_args

from conjunct._core.errors import InputError, quoted, require_choice
from conjunct.corpora.batch import Batch
from conjunct.corpora.corpus import Corpus
from conjunct.corpora.options import Binarize, CorpusOptions, Keep
from conjunct.corpora.parse import Parse, to_batch
from conjunct.corpora.vocabulary import Vocabulary
from conjunct.io.brackets import format_brackets
from conjunct.io.conllu import parse_conllu
from conjunct.io.encoding import open_text
from conjunct.io.files import PathLike, atomic
from conjunct.io.penn import parse_brackets
from conjunct.io.raw_text import load_parser, parse_text

Format: TypeAlias = Literal["auto", "penn", "plain", "conllu", "text", "lines"]

_PIECE = 2**21
_BRACKET_SUFFIXES = {".mrg", ".parse", ".penn", ".psd", ".ptb", ".tree", ".trees"}
_CONLLU_SUFFIXES = {".conll", ".conllu"}
_PACKED_SUFFIXES = {".bz2", ".gz", ".xz", ".zip"}
_FIRST_CONTENT = re.compile(rb"^[ \t]*([^\s#;*%<].*)", re.MULTILINE)
_CONLLU_LINE = re.compile(rb"[\d.-]+(\t.*){5}")


def read_corpus(
    paths: PathLike | Iterable[PathLike],
    *,
    lemmas: bool = True,
    lowercase: bool = True,
    punctuation: bool = False,
    by_pos: bool = False,
    keep: Keep = "all",
    binarize: Binarize = "head",
    format: Format = "auto",
    model: str | None = None,
    encoding: str | None = None,
    skip_broken: bool = False,
) -> Corpus:
    """A corpus that streams from files, possibly compressed, and from folders of them.

    Args:
        paths: One file or folder, or several.
        lemmas: Use a word's lemma, where the input gives one.
        lowercase: Put words in lower case.
        punctuation: Keep punctuation.
        by_pos: Give each part of speech a node of its own: ``cut/VERB``, ``cut/NOUN``.
        keep: ``"content"`` keeps only nouns, names, verbs, adjectives and adverbs.
        binarize: ``"head"`` joins a head to one child at a time, object first and subject last.
            ``"left"`` and ``"right"`` start from that end, and ``"none"`` leaves nodes wide.
        format: Brackets with labels (``"penn"``) or without (``"plain"``), ``"conllu"``, running
            ``"text"``, or text whose ``"lines"`` never share a sentence. Detected file by file.
        model: The spaCy model that parses raw text, such as ``"en_core_web_sm"``.
        encoding: The files' encoding, if it is not to be detected.
        skip_broken: List broken sentences in ``Corpus.skipped``, in place of stopping at one.
    """
    require_choice("format", format, get_args(Format))
    options = CorpusOptions(
        lemmas=lemmas,
        lowercase=lowercase,
        punctuation=punctuation,
        by_pos=by_pos,
        keep=keep,
        binarize=binarize,
    )
    files, notes = corpus_files(paths, with_text=model is not None or format != "auto")
    parses = partial(
        _parses, format=format, parser=cache(partial(load_parser, model)) if model else None
    )

    def read() -> Iterator[Batch]:
        vocabulary = Vocabulary(lowercase=lowercase)
        for path in files:
            with open_text(path, encoding) as text:
                corpus.notes += [note for note in text.notes if note not in corpus.notes]
                try:
                    for parse in parses(path, text.stream):
                        if parse.broken and not skip_broken:
                            raise InputError(f"{parse.broken[0]} Mend it, or use --skip-broken.")
                        broken = tuple(f"{text.name}, {fault}" for fault in parse.broken)
                        yield to_batch(replace(parse, broken=broken), options, vocabulary)
                except InputError as error:
                    separator = "," if str(error).startswith("line ") else ":"
                    raise InputError(f"{text.name}{separator} {error}") from error

    corpus = Corpus(read, options, notes)
    return corpus


def write_corpus(corpus: Corpus, path: PathLike) -> None:
    """Write a corpus as plain brackets, one tree a line, gzipped if the name ends in ``.gz``."""
    text = "".join(f"{format_brackets(sentence.tree)}\n" for sentence in corpus).encode()
    with atomic(path) as scratch:
        scratch.write_bytes(gzip.compress(text, mtime=0) if Path(path).suffix == ".gz" else text)


def corpus_files(
    paths: PathLike | Iterable[PathLike], *, with_text: bool
) -> tuple[list[Path], list[str]]:
    """The files that some paths stand for, each once, and notes on those passed over.

    A folder stands for the treebanks in and below it. Its ``.txt`` files and those with no suffix
    count too ``with_text``, or where it has no treebank: beside one they are usually its licence.
    """
    files: list[Path] = []
    notes = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not path.is_dir():
            files.append(path)
            continue
        found = sorted(_visible_files(path))
        chosen = [file for file in found if _suffix(file) in _BRACKET_SUFFIXES | _CONLLU_SUFFIXES]
        if with_text or not chosen:
            chosen += [file for file in found if _suffix(file) in ("", ".txt")]
        if not chosen:
            raise InputError(f"{path} holds no .ptb, .mrg, .conllu or .txt file. Name the files.")
        if others := sorted(file.name for file in set(found) - set(chosen)):
            notes.append(f"left out of {path}: {quoted(others, 3)}. Name a file to have it read.")
        files += chosen
    return list({_identity(file): file for file in files}.values()), notes


def _identity(file: Path) -> object:
    """What two names of one file share. A missing file is reported when it is opened."""
    try:
        status = file.stat()
    except OSError:
        return file
    return (status.st_dev, status.st_ino) if status.st_ino else file.resolve()


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def _suffix(path: Path) -> str:
    packed = path.suffix.lower() in _PACKED_SUFFIXES
    return (Path(path.stem) if packed else path).suffix.lower()


def _pieces(stream: TextIO) -> Iterator[bytes]:
    while piece := stream.read(_PIECE):
        # Joining files leaves their byte order marks in the middle.
        yield piece.replace("\ufeff", "").encode(errors="replace")


def _parses(
    path: Path, stream: TextIO, format: Format, parser: Callable[[], Any] | None
) -> Iterator[Parse]:
    rest = _pieces(stream)
    first = next(rest, b"")
    pieces = chain([first], rest)
    kind = _detect(_suffix(path), first, parser is not None) if format == "auto" else format
    if kind == "conllu":
        return parse_conllu(pieces)
    if kind not in ("text", "lines"):
        return parse_brackets(pieces, labelled=None if kind == "brackets" else kind == "penn")
    if parser is None:
        raise InputError(
            "it holds neither brackets nor CoNLL-U. "
            "To parse raw text, name a spaCy model: --model en_core_web_sm."
        )
    return parse_text(pieces, parser(), by_line=kind == "lines")


def _detect(suffix: str, text: bytes, can_parse: bool) -> str:
    content = _FIRST_CONTENT.search(text)
    line = content[1].rstrip() if content else b""
    if _CONLLU_LINE.match(line):
        return "conllu"
    # Prose may open with a bracket too, but it seldom opens a second before closing the first.
    if line.startswith(b"(") and (not can_parse or re.search(rb"\A[^)]*\([^)]*\(", text[:200])):
        return "brackets"
    if suffix in _CONLLU_SUFFIXES:
        return "conllu"
    return "brackets" if suffix in _BRACKET_SUFFIXES or not text.strip() else "text"
