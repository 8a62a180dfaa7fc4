"""Suggested combinations as terminal text."""

from conjunct.analysis.suggest import Suggestion
from conjunct.report.text import shown_item, significant, table
from conjunct.tasks.columns import counted

_AIMS = {
    "learn": "to learn the most",
    "max": "to find high values",
    "min": "to find low values",
}


def suggestion_text(result: Suggestion) -> str:
    """What the picks achieve, then the picks."""
    picks = counted(len(result.combinations), "combination")
    if result.undetermined is None:
        heading = f"Measure {picks} {_AIMS[result.goal]}"
    elif not result.undetermined["before"]:
        return "Every test row is already determined: there is nothing to add."
    else:
        before, after = result.undetermined["before"], result.undetermined["after"]
        heading = f"Measure {picks} to determine {before - after:,} of {before:,} open test rows"
    if not result.combinations:
        return "There is no combination that may be picked."
    frame, n_components = result.to_frame(), len(result.table.columns)
    rows = [
        [*map(shown_item, row[:n_components]), *map(significant, row[n_components:])]
        for row in frame.itertuples(index=False)
    ]
    return f"{heading}:\n\n{table(list(frame.columns), rows, left=n_components)}"
