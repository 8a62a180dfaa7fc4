"""The entry point: finds the command, and turns errors into one line and an exit status."""

import importlib
import os
import sys
from collections.abc import Sequence

import typer

from conjunct._core.errors import ConjunctError

# Each names a module beside this one, whose ``command`` is a function or a group of commands.
COMMANDS = ("tasks", "audit", "suggest", "split", "train", "probe", "graph", "reproduce", "sweep")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"conjunct {version('conjunct')}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Will a model generalize to combinations it has never seen? If not, why, and what fixes it?"""


def _build(names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        command = importlib.import_module(f"conjunct.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    named = [name for name in arguments[:1] if name in COMMANDS]
    app = _build(named or COMMANDS)
    try:
        return int(app(list(arguments), prog_name="conjunct", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # A group called with no command answers with its help.
            print(message, file=sys.stderr)
            return 2
        return _fail(" ".join(message.split()))
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except ConjunctError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("this machine ran out of memory. Use fewer rows, or a larger machine.")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str) -> int:
    print(f"Error: {message}", file=sys.stderr)
    return 2


def main() -> None:
    """The ``conjunct`` executable."""
    for stream in (sys.stdout, sys.stderr):
        # A terminal that cannot show an item's letters should not cost the user the result.
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
