"""``conjunct probe``: a representation's geometry, or the additivity of responses."""

import typer

from conjunct.cli.probe.geometry import command as geometry_command
from conjunct.cli.probe.responses import command as responses_command

command = typer.Typer(
    help="Analyse your own activations, recordings or responses.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
command.command("geometry")(geometry_command)
command.command("responses")(responses_command)
