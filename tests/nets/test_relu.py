import numpy as np
import pandas as pd
import pytest
import torch

from conjunct._core.errors import InputError, LimitError
from conjunct.nets.relu import train_relu
from conjunct.nets.settings import RICH, ReluNet
from conjunct.tasks.builtin import load
from conjunct.tasks.task import Task


def accuracy(task, runs):
    return ((runs.test_outputs[:, 0, :, 0] > 0) == task.test.y).mean(axis=1)


def plain_network(runs, run=0):
    """One run's initial weights in ordinary PyTorch layers."""
    hidden, readout, _ = (tensor[run] for tensor in runs.initial)
    first, second = torch.nn.Linear(*hidden[:-1].shape), torch.nn.Linear(*readout.shape)
    first.load_state_dict({"weight": hidden[:-1].T, "bias": hidden[-1]})
    second.load_state_dict({"weight": readout.T, "bias": torch.zeros(readout.shape[1])})
    return torch.nn.Sequential(first, torch.nn.ReLU(), second)


def one_hot(task, codes):
    blocks = [np.eye(len(items))[c] for items, c in zip(task.items, codes.T, strict=True)]
    return torch.tensor(np.hstack(blocks), dtype=torch.float32)


@pytest.mark.parametrize(
    ("name", "loss"), [("addition-asymmetric", "squared"), ("cdm-2", "cross-entropy")]
)
def test_a_batch_of_runs_takes_the_steps_of_plain_pytorch(name, loss):
    task = load(name)
    net = ReluNet(width=40, rate=0.02, steps=60, tolerance=1e-12, standardize=False)
    runs = train_relu(task, net, [3, 4])
    model = plain_network(runs, run=1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.02)
    criterion = torch.nn.MSELoss() if loss == "squared" else torch.nn.BCEWithLogitsLoss()
    targets = torch.tensor(task.train.y, dtype=torch.float32)[:, None]
    for _ in range(60):
        optimizer.zero_grad()
        criterion(model(one_hot(task, task.train.codes)), targets).backward()
        optimizer.step()
    expected = model(one_hot(task, task.test.codes)).detach().numpy()
    np.testing.assert_allclose(runs.test_outputs[1, 0], expected, atol=1e-4)


@pytest.mark.parametrize("optimizer", ["descent", "adam"])
def test_a_run_does_not_depend_on_the_others_in_its_batch(optimizer):
    task = load("addition-interpolation")
    net = ReluNet(width=200, optimizer=optimizer, steps=1000, tolerance=1e-3)
    together, alone = train_relu(task, net, [0, 1, 2]), train_relu(task, net, [1])
    assert together.steps[1] == alone.steps[0]
    np.testing.assert_allclose(together.test_outputs[1], alone.test_outputs[0], atol=0.02)
    assert np.abs(together.test_outputs[0] - alone.test_outputs[0]).max() > 0.1


def test_rich_networks_generalize_on_transitive_equivalence_by_merging_equivalent_items():
    task = load("transitive-equivalence")
    runs = train_relu(task, ReluNet(scale=RICH), [0, 1])
    assert (accuracy(task, runs) == 1).all()
    weights = runs.hidden_weights(task.components[0])
    within = weights.reshape(2, 2, 5, -1).var(axis=2).mean(axis=1).sum(axis=-1)
    assert (within / weights.var(axis=1).sum(axis=-1) < 0.01).all()


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
def test_lazy_networks_fit_transitive_equivalence_but_do_not_generalize(loss):
    task = load("transitive-equivalence")
    runs = train_relu(task, ReluNet(loss=loss), [0, 1, 2])
    assert ((runs.train_outputs[:, 0, :, 0] > 0) == task.train.y).all()
    assert accuracy(task, runs).mean() < 0.7


def test_wide_lazy_networks_match_their_own_tangent_kernel():
    task, net = load("addition-asymmetric"), ReluNet(width=20_000, standardize=False)
    runs = train_relu(task, net, [0])
    model, codes = plain_network(runs), np.concatenate([task.train.codes, task.test.codes])
    start = model(one_hot(task, codes))[:, 0]
    parameters = list(model.parameters())
    jacobian = torch.stack(
        [
            torch.cat([g.ravel() for g in torch.autograd.grad(out, parameters, retain_graph=True)])
            for out in start
        ]
    )
    kernel, start, n = (jacobian @ jacobian.T).double().numpy(), start.detach().numpy(), 17
    shared = (codes[:, None] == codes).sum(axis=-1)
    expected = net.tangent_similarities(task)
    np.testing.assert_allclose([kernel[shared == k].mean() for k in range(3)], expected, rtol=0.02)
    linear = start[n:] + kernel[n:, :n] @ np.linalg.solve(kernel[:n, :n], task.train.y - start[:n])
    np.testing.assert_allclose(runs.test_outputs[0, 0, :, 0], linear, atol=0.06)


def test_the_tangent_kernel_counts_the_hidden_layer_too():
    # At width 1 the readout no longer drowns the rest, and many seeds stand in for width.
    task, net = load("invariance"), ReluNet(width=1, steps=1)
    hidden, readout, _ = (t.numpy() for t in train_relu(task, net, range(20_000)).initial)
    x = np.array([[1, 0, 1, 0, 1], [0, 1, 0, 1, 1], [1, 0, 0, 1, 1], [1, 0, 1, 0, 1]])
    drive = hidden[..., 0] @ x.T
    active = drive > 0
    through_hidden = readout[:, 0] ** 2 * active[:, :1] * active * (x @ x[0])
    kernel = ((drive * active)[:, :1] * drive * active + through_hidden + 1).mean(axis=0)
    np.testing.assert_allclose(kernel[1:], net.tangent_similarities(task), rtol=0.04)


def test_the_history_ends_at_the_outcome_and_lazy_similarities_stay_put():
    task = load("addition-extrapolation")
    lazy, rich = (train_relu(task, ReluNet(scale=s), [0], record=True) for s in (1, RICH))
    np.testing.assert_allclose(rich.history_outputs[-1], rich.test_outputs[:, 0])
    assert rich.history_steps[-1] == rich.steps[0]
    assert rich.history_losses[1, 0] == pytest.approx(1, abs=1e-3)  # The plateau.

    def kept(runs):
        both = (runs.hidden_similarities(task.test.codes, trained=t).ravel() for t in (False, True))
        return np.corrcoef(*both)[0, 1]

    assert kept(lazy) > 0.99
    assert kept(rich) < 0.7


def test_replicates_that_disagree_are_fitted_by_their_mean():
    frame = pd.DataFrame({"a": list("xxxxyyz"), "b": list("pppqpqq"), "y": list("0010101")})
    task = Task.from_frame(frame, components=["a", "b"], target="y", train_rows=6)
    runs = train_relu(task, ReluNet(tolerance=1e-4), [0])
    assert runs.misfit[0] < 0.01
    assert (np.diff(runs.history_losses[:, 0]) < 0).all()
    assert runs.train_outputs[0, 0, 0, 0] == pytest.approx(np.log(1 / 2), abs=0.1)


def test_a_run_that_diverges_stops_and_has_no_misfit():
    runs = train_relu(load("addition-extrapolation"), ReluNet(rate=10), [0])
    assert np.isnan(runs.misfit[0])
    assert runs.steps[0] < 100


def test_bad_settings_are_refused():
    task = load("addition-extrapolation")
    with pytest.raises(InputError, match="scale must be from"):
        ReluNet(scale=0)
    with pytest.raises(InputError, match="cross-entropy needs classes"):
        train_relu(task, ReluNet(loss="cross-entropy"), [0])
    with pytest.raises(InputError, match="cannot use the device 'abacus'"):
        train_relu(task, ReluNet(), [0], device="abacus")
    with pytest.raises(LimitError, match="fewer runs"):
        train_relu(task, ReluNet(width=10**9), [0])
