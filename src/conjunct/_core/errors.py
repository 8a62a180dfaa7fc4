"""The package's errors. Each message says where, what, and what to do."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class ConjunctError(Exception):
    """Anything that the user can put right. The command line prints it and exits with 2."""


class InputError(ConjunctError, ValueError):
    """A file, table, name or option that cannot be used as given."""


class FitError(ConjunctError, ValueError):
    """The training rows cannot be fitted as asked."""


class ConvergenceError(FitError):
    """A solver stopped short of the answer."""


class LimitError(ConjunctError):
    """The work is past a stated limit. Raised before anything large is allocated."""


class MissingExtraError(ConjunctError, ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, from the '{extra}' extra. "
            f'Install it from the conjunct checkout with: pip install ".[{extra}]"'
        ) from error


def quoted(names: Iterable[object], limit: int = 12) -> str:
    """``'a', 'b' and 3 more``: a list short enough for a one-line message."""
    texts = [repr(str(name)) for name in names]
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest


def hint(name: str, known: Iterable[str]) -> str:
    """The sentence that follows an unknown name: its nearest neighbour, or else the choices."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {quoted(by_folded.values())}."


def require_choice(parameter: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices."""
    allowed = list(choices)
    if value not in allowed:
        raise InputError(f"there is no {parameter} {value!r}. {hint(str(value), allowed)}")
