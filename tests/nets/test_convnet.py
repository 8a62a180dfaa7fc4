import numpy as np
import pytest
import torch

from conjunct.io.checkpoints import CheckpointFolder
from conjunct.nets import convnet
from conjunct.nets.convnet import build_convnet, train_convnet
from conjunct.nets.digits import Canvas, Digits, DigitSet, assign_digits, packaged_digits
from conjunct.nets.settings import ConvNet
from conjunct.tasks.builtin import load


def flat_digits(brightness=25):
    """Each image is one shade, which tells its digit."""
    labels = np.tile(np.arange(10), 2)
    shades = (labels * brightness + 5).astype(np.uint8)
    return DigitSet(shades[:, None, None] * np.ones((28, 28), np.uint8), labels)


FLAT = Digits(flat_digits(), flat_digits())


def test_each_component_has_a_channel_and_its_digit_lies_at_the_distance():
    task, rng = load("cdm-1"), np.random.default_rng(0)
    assignment = assign_digits(task, rng)
    canvas = Canvas(flat_digits(), assignment, distance=20, shrink=2)
    image = canvas.draw(canvas.pick(np.array([[1, 4, 2]]), rng))[0]
    expected = np.zeros((3, 14, 34))
    for channel, item in enumerate([1, 4, 2]):
        shade = (assignment[channel][item, 0] * 25 + 5) / 255
        expected[channel, :, 10 * channel : 10 * channel + 14] = shade
    np.testing.assert_allclose(image, expected, atol=1e-6)


def test_assignments_are_random_and_keep_any_number_of_items_apart():
    task = load("instruments-1")
    first, second = (assign_digits(task, np.random.default_rng(seed)) for seed in (0, 1))
    for items, one, other in zip(task.items, first, second, strict=True):
        assert len(np.unique(one, axis=0)) == len(items) > 10
        assert not np.array_equal(one, other)
    runs = train_convnet(task, ConvNet(steps=2, draws=1), [0], digits=FLAT)
    assert np.isfinite(runs.test_outputs).all()


def test_no_packaged_test_image_is_a_training_image():
    digits = packaged_digits()
    train, test = ({image.tobytes() for image in s.images} for s in (digits.train, digits.test))
    assert (len(train), len(test), len(train & test)) == (4000, 1000, 0)


def test_outputs_come_from_the_test_images_alone():
    blank = Digits(flat_digits(), flat_digits(brightness=0))
    runs = train_convnet(load("cdm-3"), ConvNet(steps=5, draws=2), [0], digits=blank)
    assert np.ptp(runs.test_outputs) < 1e-5
    assert np.ptp(runs.train_outputs) < 1e-5


def test_the_small_network_learns_addition_from_handwriting_and_compresses_it():
    task = load("addition-extrapolation")
    runs = train_convnet(task, ConvNet(steps=500, draws=10), [0])
    outputs = runs.test_outputs[0].mean(axis=0)[:, 0]
    assert runs.misfit[0] < 0.25
    assert np.corrcoef(outputs, task.test.y)[0, 1] > 0.9
    assert 0.3 < np.polyfit(task.test.y, outputs, 1)[0] < 0.85


def test_the_papers_size_has_the_papers_layers():
    net = ConvNet.paper(distance=0)
    shapes = [tuple(p.shape) for p in build_convnet(net, (2, 28, 28), 1).parameters() if p.ndim > 1]
    convolutions = [(32, 2, 5, 5), (32, 32, 5, 5), (64, 32, 5, 5), (64, 64, 5, 5)]
    assert shapes == [*convolutions, (512, 64 * 14 * 14), (1024, 512), (1, 1024)]
    assert net.steps * net.batch == 20_000 * 100


def test_an_interrupted_run_resumes_to_the_same_outcome(tmp_path, monkeypatch):
    task, net = load("cdm-2"), ConvNet(steps=12, draws=1, samples=200)
    whole = train_convnet(task, net, [0, 1], digits=FLAT)
    monkeypatch.setattr(convnet, "_SECONDS_A_CHECKPOINT", 0)
    saving = {"digits": FLAT, "checkpoints": CheckpointFolder(tmp_path)}

    def interrupt(done, total):
        if done == 17:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_convnet(task, net, [0, 1], progress=interrupt, **saving)
    taken = []
    resumed = train_convnet(task, net, [0, 1], progress=lambda d, _: taken.append(d), **saving)
    assert taken == list(range(18, 25))
    np.testing.assert_array_equal(resumed.test_outputs, whole.test_outputs)

    taken.clear()
    train_convnet(load("cdm-3"), net, [0], progress=lambda d, _: taken.append(d), **saving)
    assert len(taken) == 12


def test_training_leaves_the_callers_random_state_alone():
    before = torch.random.get_rng_state()
    train_convnet(load("invariance"), ConvNet(steps=1, draws=1), [5], digits=FLAT)
    assert torch.equal(torch.random.get_rng_state(), before)
