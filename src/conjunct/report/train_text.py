"""Trained networks beside the theory, as terminal text."""

from collections import Counter

from conjunct.analysis.train import Training, follows_tangent_kernel
from conjunct.nets.settings import ConvNet
from conjunct.report.text import number, paragraph, table
from conjunct.tasks.columns import counted

_LABELS = {"r2": "R²", "spearman": "Spearman", "min_margin": "least margin"}
_STATUS = {"fitted": "fitted", "unfitted": "never fitted", "diverged": "diverged"}


def training_text(result: Training) -> str:
    """The test scores beside the forecast and the ceiling, then how well the theory fits."""
    task = result.task
    counts = Counter(run.status for run in result.runs)
    steps = sorted(run.steps for run in result.runs)
    span = f"{steps[0]:,}" if steps[0] == steps[-1] else f"{steps[0]:,} to {steps[-1]:,}"
    outcome = ", ".join(f"{count} {_STATUS[status]}" for status, count in counts.items())
    head = [
        f"{task.name}: {counted(len(task.train), 'training row')}, "
        f"{counted(len(task.test), 'test row')}",
        paragraph(f"{_network(result)}. {counted(len(steps), 'run')} of {span} steps: {outcome}."),
    ]
    foot = [
        paragraph(_forecast(result), "Forecast    "),
        paragraph(_agreement(result), "Agreement   "),
        paragraph(_additivity(result), "Additivity  "),
    ]
    return "\n\n".join(["\n".join(head), _scores(result), "\n".join(foot)])


def _network(result: Training) -> str:
    net = result.net
    if isinstance(net, ConvNet):
        return f"ConvNet on digits {net.distance} pixels apart; {result.loss} loss"
    return (
        f"ReLU network of {net.width:,} units at scale {net.scale:g}; {result.loss} loss, "
        f"{net.optimizer_for(result.task).replace('adam', 'Adam')}"
    )


def _scores(result: Training) -> str:
    bound = result.ceiling
    if bound is None:
        return "The test rows have no targets to score. Use -o for the predictions."
    limit = ("" if bound.exact else "≤ ") + number(bound.value)
    rows = [
        (
            _LABELS.get(key, key),
            number(spread.mean),
            number(spread.sd),
            number(getattr(result.forecast, key)),
            limit if key == bound.metric else "",
        )
        for key, spread in result.test.items()
    ]
    scores = table(("test", "networks", "sd", "forecast", "ceiling"), rows)
    if bound.value is not None and result.test[bound.metric].mean > bound.value + 0.01:
        beaten = "The networks beat the ceiling, which binds only a fixed representation: they "
        return f"{scores}\n\n{paragraph(beaten + 'have learned or used features of the items.')}"
    return scores


def _forecast(result: Training) -> str:
    if follows_tangent_kernel(result.task, result.net):
        values = f", {result.geometry}" if len(result.task.components) <= 6 else ""
        return f"{result.readout} on this network's own tangent kernel{values}."
    return (
        f"{result.readout} on {result.geometry}, the default. No kernel is exact for a network "
        "that learns features."
    )


def _agreement(result: Training) -> str:
    if all(run.status == "diverged" for run in result.runs):
        return "n/a"
    if result.agreement is None:
        return "n/a: the forecast, or the networks' output, is the same on every test row."
    return f"{number(result.agreement)}, the correlation of the mean outputs with the forecast."


def _additivity(result: Training) -> str:
    if result.additivity is None:
        return "n/a"
    overall = number(result.additivity)
    if result.test_freedom == 0:
        return f"{overall}, as for any outputs: each test row can be fitted on its own."
    return f"{overall} on all rows, and {number(result.test_additivity)} on the test rows alone."
