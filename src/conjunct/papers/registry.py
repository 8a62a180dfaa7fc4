"""The experiments by name. Each is a module, imported only when it is asked for."""

import importlib
from typing import TYPE_CHECKING

from conjunct._core.errors import require_choice

if TYPE_CHECKING:
    from conjunct.papers.experiment import Experiment

NAMES = (
    "depth",
    "addition",
    "cdm",
    "margins",
    "taxonomy",
    "rich",
    "convnet",
    "instruments-graph",
    "instruments-neural",
    "bridge",
)


def load_experiment(name: str) -> "Experiment":
    """The ``EXPERIMENT`` of the module of this name or, for a folder, of its ``experiment``."""
    require_choice("experiment", name, NAMES)
    module = importlib.import_module(f"conjunct.papers.{name.replace('-', '_')}")
    if hasattr(module, "__path__"):
        module = importlib.import_module(f"{module.__name__}.experiment")
    experiment: Experiment = module.EXPERIMENT
    return experiment
