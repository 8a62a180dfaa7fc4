"""The experiment on rich and lazy networks."""

from conjunct.papers.experiment import Experiment
from conjunct.papers.rich.claims import claims
from conjunct.papers.rich.figures import figures
from conjunct.papers.rich.runs import jobs

EXPERIMENT = Experiment(
    title="Rich networks overcome conjunction-wise additivity",
    covers="Lippl & Stachenfeld, Figs. 6, 9, 11a, b, d",
    jobs=jobs,
    claims=claims,
    figures=figures,
)
