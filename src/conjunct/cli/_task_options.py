"""The options of every command that takes a task: a built-in one, or a table and its split."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from conjunct._core.errors import InputError
from conjunct.cli._console import show_notes
from conjunct.cli._options import split_names, split_pairs
from conjunct.cli._table_options import TableOptions

if TYPE_CHECKING:
    from conjunct.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    """A task."""

    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="A built-in task, in place of a table.")
    ] = None
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A size of the built-in task. Repeatable."),
    ] = None
    table: TableOptions
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="What to predict.")] = None
    target_type: Annotated[
        Literal["number", "class"] | None,
        typer.Option(help="By default, numbers with more than two values are numbers."),
    ] = None
    split: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that says train or test.")
    ] = None
    test_value: Annotated[
        str | None, typer.Option(metavar="V", help="What marks a test row in that column.")
    ] = None
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A second table, of the test rows.")
    ] = None
    train_rows: Annotated[
        int | None, typer.Option(metavar="N", help="The first N rows train, and the rest test.")
    ] = None
    unmeasured: Annotated[
        bool, typer.Option("--unmeasured", help="Test on every combination with no target yet.")
    ] = False
    symmetric: Annotated[
        str | None, typer.Option(metavar="A,B", help="Two components whose order means nothing.")
    ] = None
    exclude_class: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS", help="A class that trains but is never an answer."),
    ] = None

    @property
    def inputs(self) -> list[Path]:
        """The files that will be read, for ``check_outputs``."""
        return [path for path in (self.table.file, self.test) if path is not None]

    def load(self) -> "Task":
        """Make the task, and show its notes."""
        task = self._from_table() if self.task is None else self._built_in(self.task)
        show_notes(task.notes)
        return task

    def _built_in(self, name: str) -> "Task":
        from conjunct.tasks.builtin import load

        for option in _given(self):
            if option not in ("task", "settings"):
                flag = "a table" if option == "file" else "--" + option.replace("_", "-")
                raise InputError(f"--task names a whole task, so it does not go with {flag}.")
        return load(name, **dict(split_pairs("--set", self.settings)))

    def _from_table(self) -> "Task":
        from conjunct.tasks.task import Task

        if self.table.file is None:
            raise InputError(
                "name a table, or a built-in task with --task. `conjunct tasks` lists those."
            )
        if self.settings:
            raise InputError("--set changes a built-in task, so it does not go with a table.")
        return Task.from_frame(
            self.table.read(),
            components=split_names(self.table.components),
            letters=self.table.letters,
            target=self.target,
            target_type=self.target_type,
            split=self.split,
            test_value=self.test_value,
            test=None if self.test is None else self.table.reading.read(self.test),
            train_rows=self.train_rows,
            unmeasured=self.unmeasured,
            symmetric=split_names(self.symmetric),
            excluded_classes=self.exclude_class or (),
        )


def _given(group: Any) -> Iterator[str]:
    """The names of the options, at any depth, that are not at their defaults."""
    for field in dataclasses.fields(group):
        value = getattr(group, field.name)
        if dataclasses.is_dataclass(value):
            yield from _given(value)
        elif value != field.default and value != []:
            yield field.name
