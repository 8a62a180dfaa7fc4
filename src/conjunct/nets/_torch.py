"""PyTorch, or the command that installs it; and what every training loop needs from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from conjunct._core.errors import InputError, import_extra
from conjunct._core.types import FloatArray

if TYPE_CHECKING:
    import torch
else:
    torch = import_extra("torch", "nets")

__all__ = ["as_tensor", "find_device", "row_losses", "seeded", "to_numpy", "torch"]


def find_device(name: str) -> torch.device:
    """The device of this name, once it is known to hold a tensor."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    # Which of these PyTorch raises depends on the backend that it was built without.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"PyTorch cannot use the device {name!r} here. Use 'cpu', or one such as 'cuda:0' "
            "that this machine and this build of PyTorch have."
        ) from error
    return device


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed PyTorch inside the block, and give the caller's random state back afterwards."""
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        torch.manual_seed(seed)
        yield


def as_tensor(array: FloatArray, device: torch.device) -> torch.Tensor:
    """A copy in the single precision that training uses."""
    return torch.tensor(array, dtype=torch.float32, device=device)


def to_numpy(tensor: torch.Tensor) -> FloatArray:
    """A copy that later training steps cannot change."""
    return tensor.detach().cpu().numpy().copy()


def row_losses(outputs: torch.Tensor, targets: torch.Tensor, loss: str) -> torch.Tensor:
    """Each row's loss above the least it can have, summed over the last axis.

    Classes are ±1 targets, one versus the rest. A target between the two is the mean of
    replicates that disagree, whose entropy no network can remove.
    """
    if loss == "squared":
        return (outputs - targets).square().sum(-1)
    share = ((targets + 1) / 2).expand_as(outputs)
    entropy = -torch.xlogy(share, share) - torch.xlogy(1 - share, 1 - share)
    cross = torch.nn.functional.binary_cross_entropy_with_logits(outputs, share, reduction="none")
    return (cross - entropy).sum(-1)
