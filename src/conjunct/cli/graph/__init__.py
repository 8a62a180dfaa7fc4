"""``conjunct graph``: build a semantic network from a corpus, and question it."""

import typer

from conjunct.cli.graph import batch, build, corpus, evaluate, holdout, infer, relate

command = typer.Typer(
    help="Build a semantic network from a corpus, and infer unsaid words.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
command.command("corpus")(corpus.command)
command.command("build")(build.command)
command.command("infer")(infer.command)
command.command("relate")(relate.command)
command.command("batch")(batch.command)
command.command("evaluate")(evaluate.command)
command.command("holdout")(holdout.command)
