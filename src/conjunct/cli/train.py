"""``conjunct train``."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conjunct._core.errors import InputError
from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._options import Json, Seed, grouped
from conjunct.cli._task_options import TaskOptions
from conjunct.io.files import check_outputs

if TYPE_CHECKING:
    from conjunct.nets.settings import ConvNet, ReluNet

_FOR_RELU = ("scale", "width", "optimizer")
_FOR_CONVNET = ("size", "distance", "mnist", "checkpoints")


@dataclass(frozen=True, kw_only=True)
class NetOptions:
    """A network, and what to change about it."""

    net: Annotated[
        Literal["rich", "lazy", "convnet"],
        typer.Option(help="A ReLU network at scale 1e-6 or 1, or a ConvNet on handwritten digits."),
    ]
    loss: Annotated[
        Literal["squared", "cross-entropy"] | None,
        typer.Option(help="By default squared for numbers, cross-entropy for classes."),
    ] = None
    steps: Annotated[int | None, typer.Option(metavar="N", help="The most steps to take.")] = None
    rate: Annotated[float | None, typer.Option(metavar="X", help="The learning rate.")] = None
    scale: Annotated[
        float | None, typer.Option(metavar="X", help="ReLU: any other initial scale.")
    ] = None
    width: Annotated[
        int | None, typer.Option(metavar="N", help="ReLU: hidden units, 1000 by default.")
    ] = None
    optimizer: Annotated[
        Literal["descent", "adam"] | None,
        typer.Option(help="ReLU: by default full-batch descent, and Adam past 300 training rows."),
    ] = None
    size: Annotated[
        Literal["small", "paper"] | None,
        typer.Option(help="ConvNet: small (the default) takes seconds on a CPU, paper hours."),
    ] = None
    distance: Annotated[
        int | None, typer.Option(metavar="N", help="ConvNet: pixels between digits, 20 by default.")
    ] = None
    mnist: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="ConvNet: full MNIST, as its four IDX files."),
    ] = None
    checkpoints: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="ConvNet: save each run here, and resume from it."),
    ] = None

    def settings(self) -> "ReluNet | ConvNet":
        """The named network with the changes that were asked for."""
        from conjunct.nets.settings import NAMED_NETS, ConvNet

        given = {name: value for name, value in vars(self).items() if value is not None}
        for name in _FOR_RELU if self.net == "convnet" else _FOR_CONVNET:
            if name in given:
                raise InputError(f"--{name} does not go with --net {self.net}.")
        net = ConvNet.paper() if self.size == "paper" else NAMED_NETS[self.net]
        return dataclasses.replace(net, **{n: v for n, v in given.items() if n in vars(net)})


@grouped
def command(
    task: TaskOptions,
    network: NetOptions,
    runs: Annotated[int, typer.Option(metavar="N", help="How many seeds to train.")] = 5,
    device: Annotated[str, typer.Option(metavar="NAME", help="A PyTorch device.")] = "cpu",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE.csv", help="Write each test row's prediction."
        ),
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train real networks, and set them beside the forecast."""
    net = network.settings()
    check_outputs(output, inputs=task.inputs)
    loaded = task.load()

    from conjunct.analysis.train import train
    from conjunct.io.checkpoints import CheckpointFolder
    from conjunct.io.idx import read_mnist
    from conjunct.io.tables.write import write_table
    from conjunct.report.train_text import training_text

    with progress("Training") as advance:
        result = train(
            loaded,
            net,
            runs=runs,
            seed=seed,
            digits=None if network.mnist is None else read_mnist(network.mnist),
            checkpoints=CheckpointFolder(network.checkpoints) if network.checkpoints else None,
            device=device,
            progress=advance,
        )
    show_notes(result.notes)
    if output is not None:
        write_table(result.to_frame(), output)
    show(result, training_text, as_json=as_json)
