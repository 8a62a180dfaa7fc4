"""The two kinds of run in a user's sweep: a kernel forecast, and a trained network."""

import dataclasses
import hashlib
from pathlib import Path
from typing import Any

from conjunct._core.errors import FitError, InputError, require_choice
from conjunct.analysis.forecast import forecast
from conjunct.io.geometries import read_geometry
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, LEARNED, Geometry
from conjunct.kernel.readouts import Readout
from conjunct.nets.settings import NAMED_NETS, ConvNet, ReluNet
from conjunct.sweep.jobs import Input, Job
from conjunct.sweep.spec import Entry
from conjunct.tasks.task import Task


def model_job(entry: Entry, folder: Path) -> Job:
    """A model's job, still without its task and seed. Its settings are checked now."""
    if "net" in entry:
        _network(**entry)
        changes = {key: value for key, value in entry.items() if key != "net"}
        return Job(trained_scores, entry, labels={"model": entry["net"], **changes})
    settings = {"geometry": DEFAULT_GEOMETRY} | entry
    labels = {"model": "kernel", **settings}
    Readout(entry.get("readout", "ridge"), entry.get("alpha"))
    if settings["geometry"].lower().endswith(".json"):
        path = folder / settings.pop("geometry")
        geometry = Input(read_geometry(path), hashlib.sha256(path.read_bytes()).hexdigest())
        return Job(forecast_scores, settings, {"geometry": geometry}, labels)
    if settings["geometry"] != LEARNED:
        Geometry.of(settings["geometry"])
    return Job(forecast_scores, settings, labels=labels)


def forecast_scores(task: Task, **settings: Any) -> dict[str, object]:
    """The test scores of a kernel model."""
    result = forecast(task, **settings)
    row = {"readout": result.fit.readout.name, **result.to_dict(), "notes": " ".join(result.notes)}
    return {"scores": [row]}


def trained_scores(task: Task, seed: int, **settings: Any) -> dict[str, object]:
    """The test scores of one trained network, and how it stands to the theory."""
    from conjunct.analysis.train import train  # It needs PyTorch.

    result = train(task, _network(**settings), runs=1, seed=seed)
    (run,) = result.runs
    if run.status == "diverged":
        raise FitError("the network diverged. Use a lower rate.")
    theory = {"agreement": result.agreement, "additivity": result.additivity}
    return {
        "scores": [{**run.test, **theory, "misfit": run.misfit, "notes": " ".join(result.notes)}]
    }


def _network(net: str, **changes: Any) -> ReluNet | ConvNet:
    require_choice("net", net, NAMED_NETS)
    for name in changes.keys() - vars(NAMED_NETS[net]).keys():
        raise InputError(f"{name} does not go with the net {net!r}.")
    return dataclasses.replace(NAMED_NETS[net], **changes)
