"""Results go to standard output; notes and progress go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from conjunct._core.results import Result
    from conjunct._core.types import Progress

R = TypeVar("R", bound="Result")


def show(result: R, render: Callable[[R], str], *, as_json: bool) -> None:
    """Print a result, as JSON or as text."""
    print(result.to_json() if as_json else render(result))


def show_notes(notes: Iterable[str]) -> None:
    """Tell the user things that are not the result."""
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def progress(description: str) -> Iterator["Progress"]:
    """Show a progress bar while the block runs, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
