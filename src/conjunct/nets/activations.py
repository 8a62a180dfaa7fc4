"""Read the outputs of named layers of any ``torch.nn.Module``."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, TypeAlias

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import FloatArray
from conjunct.nets._torch import to_numpy, torch

Pool: TypeAlias = Callable[[torch.Tensor], torch.Tensor]


def read_layers(
    module: torch.nn.Module, inputs: Any, layers: Sequence[str], *, pool: Pool | None = None
) -> dict[str, FloatArray]:
    """Each layer's activations, shape (n_rows, n_units), with dropout and gradients off.

    Args:
        module: It is left as it was, in whichever mode.
        inputs: One batch or an iterable of them, on the module's device. A batch is a tensor, a
            tuple of arguments or a mapping of keyword arguments.
        layers: Names from ``module.named_modules()``; ``""`` is the module's own output.
        pool: Reduces a layer's output, such as ``lambda x: x[:, -1]`` for the last token. Of
            several outputs, the first is taken.
    """
    named = dict(module.named_modules())
    outputs: dict[str, list[torch.Tensor]] = defaultdict(list)

    def keep(name: str, layer: torch.nn.Module, arguments: Any, output: Any) -> None:
        tensor = _first_tensor(output, name)
        tensor = tensor if pool is None else pool(tensor)
        # A copy, since a later layer may work in place.
        outputs[name].append(tensor.reshape(len(tensor), -1).to("cpu", torch.float32, copy=True))

    with ExitStack() as undo, torch.no_grad():
        for name in dict.fromkeys(layers):
            require_choice("layer", name, named)
            undo.enter_context(named[name].register_forward_hook(functools.partial(keep, name)))
        for layer in named.values():
            undo.callback(setattr, layer, "training", layer.training)
        module.eval()
        for count, batch in enumerate(_batches(inputs), start=1):
            _call(module, batch)
            for name in layers:
                if len(outputs[name]) != count:
                    raise InputError(
                        f"the layer {name!r} ran {len(outputs[name]) - count + 1} times for one "
                        "batch. Name a layer that runs once."
                    )
    return {name: _joined(outputs[name], name) for name in layers}


def _batches(inputs: Any) -> Iterable[Any]:
    return [inputs] if isinstance(inputs, torch.Tensor | tuple | Mapping) else inputs


def _call(module: torch.nn.Module, batch: Any) -> None:
    if isinstance(batch, Mapping):
        module(**batch)
    else:
        module(*(batch if isinstance(batch, tuple | list) else [batch]))


def _first_tensor(output: Any, name: str) -> torch.Tensor:
    if isinstance(output, torch.Tensor):
        return output
    if isinstance(output, Mapping | tuple | list) and len(output):
        parts = output.values() if isinstance(output, Mapping) else output
        return _first_tensor(next(iter(parts)), name)
    raise InputError(f"the layer {name!r} gives {type(output).__name__}, not a tensor.")


def _joined(batches: Sequence[torch.Tensor], name: str) -> FloatArray:
    if not batches:
        raise InputError("there are no inputs to run the module on.")
    if len({batch.shape[1] for batch in batches}) > 1:
        raise InputError(
            f"the layer {name!r} has a different size in different batches. Pass a pool that "
            "gives one size, such as the last token."
        )
    return to_numpy(torch.cat(list(batches)))
