"""What a network answers, as terminal text."""

from itertools import groupby

from conjunct.graph.answers import Candidate, Inference, NetworkSummary, Path, Relatedness
from conjunct.report.text import number, table


def summary_text(summary: NetworkSummary) -> str:
    """The size of a network, in one line."""
    return (
        f"{summary.sentences:,} sentences: {summary.words:,} words, "
        f"{summary.nodes:,} nodes, {summary.edges:,} edges."
    )


def inference_text(inference: Inference) -> str:
    """The ranking, then any paths to its best word."""
    seen = "was seen" if inference.seen else "was never seen"
    unit = "phrase" if len(inference.phrase) > 1 else "word"
    lead = f"{' '.join(inference.phrase)!r} {seen} as a {unit}."
    if not inference.ranking:
        return f"{lead} There is no candidate to rank."
    rows = [(candidate.word, *_scores(candidate)) for candidate in inference.ranking]
    parts = [f"{lead} By {inference.method}:", table(["word", "score", "log score"], rows)]
    for _, paths in groupby(inference.paths, key=lambda path: path.nodes[0]):
        parts.append(_paths_text(list(paths)))
    return "\n\n".join(parts)


def relatedness_text(result: Relatedness) -> str:
    """One word's relatedness to another, in one line."""
    return "{} → {}: {} ({})".format(result.source, result.target, *_scores(result, "log "))


def _scores(result: Candidate | Relatedness, lead: str = "") -> tuple[str, str]:
    if not result.reachable:
        return "0", "unreachable"
    return f"{result.score:.3e}", lead + number(result.log_score)


def _paths_text(paths: list[Path]) -> str:
    source, target = paths[0].nodes[0], paths[0].nodes[-1]
    total = sum(path.share for path in paths)
    lines = [f"  {path.share:6.1%}  {' → '.join(path.nodes)}" for path in paths]
    return "\n".join([f"From {source} to {target}, {total:.1%} of the activation:", *lines])
