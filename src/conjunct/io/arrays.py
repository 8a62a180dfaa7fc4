"""Arrays of activations in NumPy's ``.npy`` and ``.npz`` files, which are never unpickled."""

import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conjunct._core.errors import InputError, hint, quoted
from conjunct.io.files import PathLike

# NumPy lets through whatever its header's parser and the zip reader raise.
_DAMAGED = (
    ValueError,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_array(path: PathLike, key: str | None = None) -> NDArray[Any]:
    """The numbers in a ``.npy`` file, or in the array that ``key`` names in a ``.npz`` file."""
    if not Path(path).is_file():
        raise InputError(f"there is no file {path}.")
    array: Any
    try:
        content = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(content, np.ndarray):
            array, names = content, []
        else:
            with content:
                names = content.files
                chosen = names[0] if key is None and len(names) == 1 else key
                array = content[chosen] if chosen in names else None
    except _DAMAGED:
        raise InputError(
            f"{path} is not a whole .npy or .npz file of numbers. Save them again with "
            "numpy.save; arrays of Python objects are not read."
        ) from None
    if key is not None and not names:
        raise InputError(f"{path} holds one array with no name, so leave out --key.")
    if array is None and key is None:
        raise InputError(f"{path} holds the arrays {quoted(names)}. Name one with --key.")
    if array is None:
        raise InputError(f"{path} has no array {key!r}. {hint(str(key), names)}")
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
        raise InputError(f"{path} must hold real numbers, and this array does not.")
    return array
