"""Probe the named layers of a ``torch.nn.Module``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from conjunct._core.errors import InputError
from conjunct._core.results import Result
from conjunct.analysis.probe_geometry import GeometryProbe, probe_geometry
from conjunct.nets._torch import torch
from conjunct.nets.activations import Pool, read_layers


@dataclass(frozen=True, eq=False)
class LayerProbes(Result):
    """The geometry of each layer, by name."""

    layers: Mapping[str, GeometryProbe]

    def to_frame(self) -> pd.DataFrame:
        """One row for each layer and term."""
        frames = {
            name: probe.to_frame().assign(structure=probe.structure)
            for name, probe in self.layers.items()
        }
        return pd.concat(frames, names=["layer"]).reset_index("layer").reset_index(drop=True)


def probe_layers(
    module: torch.nn.Module,
    inputs: Any,
    labels: Any,
    layers: Sequence[str],
    *,
    components: Sequence[str] | None = None,
    pool: Pool | None = None,
    seed: int = 0,
) -> LayerProbes:
    """``probe_geometry`` on what ``read_layers`` gives. ``labels`` has a row for each input."""
    probes = {}
    for name, activations in read_layers(module, inputs, layers, pool=pool).items():
        try:
            probes[name] = probe_geometry(activations, labels, components=components, seed=seed)
        except InputError as error:
            raise InputError(f"layer {name!r}: {error}") from None
    return LayerProbes(probes)
