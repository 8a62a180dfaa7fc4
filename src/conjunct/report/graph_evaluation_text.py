"""A network's scores on ratings and on held-out sentences, as terminal text."""

import math
from itertools import groupby

from conjunct._core.errors import quoted
from conjunct.analysis.held_out_nouns import HeldOutEvaluation
from conjunct.analysis.ratings import Estimate, RatingsEvaluation
from conjunct.report.text import number, paragraph, table

_FEWEST_QUESTIONS = 20


def ratings_text(result: RatingsEvaluation) -> str:
    """The coverage, each method's agreement with the ratings, and whether the CTN's differs."""
    coverage = f"{result.covered:,} of {result.rows:,} rows are covered."
    if result.left_out:
        reasons = ", ".join(f"{count:,} ({reason})" for reason, count in result.left_out.items())
        coverage += f" Left out: {reasons}."
    if result.unknown_words:
        coverage += f" The corpus lacks {quoted(result.unknown_words, 5)}."
    if result.unreachable:
        coverage += f" The CTN has no path for {result.unreachable:,} of the covered rows."
    rows = [
        (method, number(rho.value, 2), _interval(rho), number(result.pair_accuracy[method], 2))
        for method, rho in result.spearman.items()
    ]
    header = ["method", "Spearman", "95% interval", f"right of {result.pairs:,} pairs"]
    parts = [paragraph(coverage), table(header, rows), paragraph(_verdict(result))]
    return "\n\n".join(filter(None, parts))


def _interval(estimate: Estimate) -> str:
    if math.isnan(estimate.low):
        return "n/a"
    return f"{number(estimate.low, 2)} to {number(estimate.high, 2)}"


def _verdict(result: RatingsEvaluation) -> str:
    if 0 < result.questions < _FEWEST_QUESTIONS:
        return f"Under {_FEWEST_QUESTIONS} rated candidates are too few to trust these intervals."
    leads = result.ctn_lead.items()
    sides = {
        "is ahead of": " and ".join(method for method, lead in leads if lead.low > 0),
        "is behind": " and ".join(method for method, lead in leads if lead.high < 0),
        "cannot be told from": " or ".join(m for m, lead in leads if lead.low <= 0 <= lead.high),
    }
    clauses = "; it ".join(f"{side} {methods}" for side, methods in sides.items() if methods)
    return f"On these rows the CTN {clauses}." if clauses else ""


def held_out_text(result: HeldOutEvaluation) -> str:
    """Each method's accuracy, for each role and for seen and unseen pairs apart."""
    methods = list(dict.fromkeys(score.method for score in result.scores))
    rows = []
    for (role, seen), group in groupby(result.scores, key=lambda score: (score.role, score.seen)):
        scores = list(group)
        cells = [f"{number(score.accuracy)} ± {number(score.error)}" for score in scores]
        rows.append([role, "seen" if seen else "unseen", f"{scores[0].cases:,}", *cells])
    lead = (
        f"{result.covered:,} of {result.cases:,} held-out cases are covered. The share of rivals "
        "that each method puts below the right noun, ± its standard error (chance is 0.5):"
    )
    return f"{paragraph(lead)}\n\n{table(['role', 'pair', 'cases', *methods], rows, left=2)}"
