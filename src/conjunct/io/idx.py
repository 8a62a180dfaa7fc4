"""MNIST as it is published: four IDX files of unsigned bytes, gzipped or not."""

import math
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from conjunct._core.errors import InputError
from conjunct.io.encoding import open_bytes
from conjunct.io.files import PathLike
from conjunct.nets.digits import Digits, DigitSet

_UNSIGNED_BYTES = b"\0\0\x08"


def read_mnist(folder: PathLike) -> Digits:
    """The digits in ``train-images-idx3-ubyte``, ``t10k-labels-idx1-ubyte`` and their two mates."""
    return Digits(_digit_set(Path(folder), "train"), _digit_set(Path(folder), "t10k"))


def read_idx(path: PathLike) -> NDArray[np.uint8]:
    """The array in an IDX file: a magic number, each axis's length, and then the bytes."""
    with open_bytes(path) as file:
        content = file.read()
    if content[:3] != _UNSIGNED_BYTES or len(content) < 4 or not 1 <= content[3] <= 3:
        raise InputError(f"{path} is not an IDX file of unsigned bytes, as MNIST's files are.")
    start = 4 + 4 * content[3]
    shape = struct.unpack(f">{content[3]}I", content[4:start].ljust(start - 4, b"\0"))
    if len(content) != start + math.prod(shape):
        raise InputError(f"{path} is not as long as its header says. Copy it again.")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _digit_set(folder: Path, part: str) -> DigitSet:
    images, labels = (read_idx(_find(folder, f"{part}-{kind}")) for kind in ("images", "labels"))
    try:
        return DigitSet(images, labels)
    except InputError as error:
        raise InputError(f"{folder / part}-*: {error}") from None


def _find(folder: Path, stem: str) -> Path:
    # Mirrors write "-idx3" or ".idx3".
    for path in sorted(folder.glob(f"{stem}[-.]idx?-ubyte*")):
        if path.is_file():
            return path
    raise InputError(
        f"{folder} has no file {stem}-idx*-ubyte. Name the folder that holds MNIST's four files."
    )
