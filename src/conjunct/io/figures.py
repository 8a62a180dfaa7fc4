"""Save a figure."""

from pathlib import Path

from matplotlib.figure import Figure

from conjunct._core.errors import InputError
from conjunct.io.files import PathLike, atomic

# Without a date in it, the same figure gives the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


def write_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure atomically, in the format that its name ends with."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError(f"cannot draw to {path}: name a .png, .pdf or .svg file.")
    with atomic(path) as scratch:
        figure.savefig(scratch, format=kind, metadata=_METADATA[kind])
