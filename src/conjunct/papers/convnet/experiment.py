"""The experiment on ConvNets."""

from conjunct.papers.convnet.claims import claims
from conjunct.papers.convnet.figures import figures
from conjunct.papers.convnet.runs import jobs
from conjunct.papers.experiment import Experiment

EXPERIMENT = Experiment(
    title="The theory explains convolutional networks",
    covers="Lippl & Stachenfeld, Figs. 7, 10, 11c, e",
    jobs=jobs,
    claims=claims,
    figures=figures,
    budgets=(
        "Five seeds of a small network (two convolutions, 14×14 digits) at two or three distances, "
        "for 700 to 1,400 steps of 64 images made from 4,000 digits.",
        "Ten seeds of the paper's network at five distances, for its 100 or 150 epochs, on full "
        "MNIST if CONJUNCT_MNIST names its folder and on the device that CONJUNCT_DEVICE names.",
    ),
)
