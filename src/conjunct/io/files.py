"""Write files whole or not at all, and never over an input."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from conjunct._core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def check_outputs(*paths: PathLike | None, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any work is done, outputs that are inputs, repeat or cannot be written."""
    sources = [Path(name) for name in inputs if name is not None and Path(name).exists()]
    taken = set()
    for path in (Path(name) for name in paths if name is not None):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is an input, and inputs are never changed. Name a new file.")
        if path.resolve() in taken:
            raise InputError(f"{path} is named for two outputs. Give each its own file.")
        taken.add(path.resolve())


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of ``path`` only if the block succeeds."""
    check_outputs(path)
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A pipe or a device cannot be replaced, only written to.
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: PathLike) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
