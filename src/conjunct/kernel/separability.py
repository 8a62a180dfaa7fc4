"""The fewest rows that any linear argmax must get wrong.

The problem is NP-hard, so it is approached from both sides. A *conflict* is a set of cases that no
argmax gets right together (Farkas's lemma finds one by linear programming). Every function errs
in every conflict, so the lightest set of cases that meets all known conflicts is a true lower
bound, however early the search stops. It is exact once some function is found that attains it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.kernel.blocks import blocks
from conjunct.kernel.linalg import vertex

_BLOCK_CONSTRAINTS = 400
_MAX_ENTRIES = 20_000_000
_MAX_PROGRAM_ENTRIES = 60_000
_MAX_PEELS = 100


@dataclass
class Budget:
    """The linear programs that may still be solved. A count, not a time, so results repeat."""

    programs: int


@dataclass(frozen=True)
class Errors:
    """Bounds on the least number of errors, and the (row, class) cases of a small conflict."""

    at_least: int
    at_most: int
    conflict: tuple[tuple[int, int], ...] = ()


def least_errors(
    design: sparse.csr_array, counts: sparse.csr_array, codes: IntArray, budget: Budget
) -> Errors:
    """Bound the errors of the best argmax over classes of ``design @ weights``.

    Args:
        design: Shape (n, n_conjunctions), with no negative entry and no two rows alike.
        counts: Shape (n, n_classes). How many cases of each class have each row of the design.
        codes: Shape (n, n_components). Items, by which a large problem is cut into blocks.
    """
    forced = int(_minority(counts).sum())
    core = _core(design, counts, np.arange(len(codes)))
    errors = Errors(0, 0)
    if len(core):
        whole = _Problem(design, counts, core)
        small = whole.n_constraints <= _BLOCK_CONSTRAINTS
        errors = whole.search(budget) if small else _by_blocks(whole, design, counts, codes, budget)
    conflict = errors.conflict
    for row in np.flatnonzero(np.diff(counts.indptr) > 1)[:1]:
        conflict = tuple((int(row), int(label)) for label in counts[[row]].indices[:2])
    return Errors(forced + errors.at_least, forced + errors.at_most, conflict)


def _minority(counts: sparse.csr_array) -> FloatArray:
    """The cases that each row gets wrong by answering its commonest class."""
    return np.asarray(counts.sum(axis=1) - np.maximum.reduceat(counts.data, counts.indptr[:-1]))


def _core(design: sparse.csr_array, counts: sparse.csr_array, rows: IntArray) -> IntArray:
    """Drop the rows of each conjunction whose rows all want one class: a large weight does it."""
    wanted = counts[rows]
    most = np.maximum.reduceat(wanted.data, wanted.indptr[:-1])
    wanted.data = (wanted.data == most.repeat(np.diff(wanted.indptr))).astype(float)
    present = design[rows].sign()
    for _ in range(_MAX_PEELS):
        agreeing = (present.T @ wanted).max(axis=1).toarray().ravel()
        kept = present @ (agreeing == present.sum(axis=0)) == 0
        rows, present, wanted = rows[kept], present[kept], wanted[kept]
        if kept.all() or not len(rows):
            break
    return rows


def _by_blocks(
    whole: "_Problem",
    design: sparse.csr_array,
    counts: sparse.csr_array,
    codes: IntArray,
    budget: Budget,
) -> Errors:
    """Blocks share no rows, so their lower bounds add up."""
    at_most = whole.smooth_fit()
    if not at_most:
        return Errors(0, 0)
    found = []
    size = max(4, _BLOCK_CONSTRAINTS * len(whole.rows) // whole.n_constraints)
    for block in blocks(codes[whole.rows], size):
        if budget.programs <= 0:
            break
        budget.programs -= 1
        core = _core(design, counts, whole.rows[block])
        if len(core):
            found.append(_Problem(design, counts, core).search(budget, rounds=1))
    conflicts = [errors.conflict for errors in found if errors.conflict]
    if conflicts or whole.n_entries > _MAX_PROGRAM_ENTRIES:
        at_least = sum(errors.at_least for errors in found)
        return Errors(at_least, at_most, min(conflicts, key=len, default=()))
    errors = whole.search(Budget(2), rounds=1)
    return Errors(errors.at_least, min(at_most, errors.at_most), errors.conflict)


class _Problem:
    """The cases of some rows. Errors are counted beyond those that ``_minority`` forces."""

    def __init__(self, design: sparse.csr_array, counts: sparse.csr_array, rows: IntArray) -> None:
        self.rows = rows
        cases = counts[rows].tocoo()
        self._row, self._label, self._weight = cases.row, cases.col, cases.data
        self._forced = int(_minority(counts[rows]).sum())
        self._rng = np.random.default_rng(0)  # It steers the search, which only ever finds bounds.
        classes, own = np.unique(self._label, return_inverse=True)
        features = design[rows][self._row]
        self.n_constraints = len(own) * (len(classes) - 1)
        self.n_entries = features.nnz * (len(classes) - 1)
        if self.n_entries <= _MAX_ENTRIES:
            self._owner, rival = np.nonzero(own[:, None] != np.arange(len(classes)))
            self._leads = _leads(features[self._owner], own[self._owner], rival)

    def search(self, budget: Budget, rounds: int = 50) -> Errors:
        """Collect conflicts until the bounds meet or the budget is spent."""
        first, second = np.nonzero(np.triu(self._row[:, None] == self._row, k=1))
        conflicts: list[IntArray] = list(np.column_stack([first, second]))
        given_up, at_least = self._meet(conflicts)
        at_most = int(self._weight.sum())
        for round_ in range(rounds):
            kept, n_known = ~given_up, len(conflicts)
            while budget.programs > 0:
                budget.programs -= 2
                conflict = self._conflict(kept)
                if conflict is None:
                    if len(conflicts) == n_known:
                        at_most = min(at_most, int(self._weight @ given_up))
                    break
                if not len(conflict):
                    break
                conflicts.append(conflict)
                kept[conflict] = False
            if len(conflicts) == n_known:
                break
            given_up, at_least = self._meet(conflicts)
            if round_ + 1 < rounds:
                at_most = min(at_most, self._hinge_fit(given_up, budget))
            if at_least >= at_most:
                break
        smallest = min(conflicts, key=len, default=np.zeros(0, dtype=int))
        cases = zip(
            self.rows[self._row[smallest]].tolist(), self._label[smallest].tolist(), strict=True
        )
        return Errors(max(0, at_least - self._forced), at_most - self._forced, tuple(cases))

    def smooth_fit(self) -> int:
        """The errors of a squared-hinge fit, which is cheap and separates what is separable."""
        if self.n_entries > _MAX_ENTRIES:
            return int(self._weight.sum()) - self._forced
        leads = self._leads @ sparse.diags_array(1 / np.sqrt(abs(self._leads).sum(axis=0)))
        pull = self._weight[self._owner]

        def loss(weights: FloatArray) -> tuple[float, FloatArray]:
            gap = np.maximum(1 - leads @ weights, 0)
            return float(pull @ gap**2), -2 * (leads.T @ (pull * gap))

        steps = int(np.clip(2e9 / self.n_entries, 50, 500))
        start = np.zeros(leads.shape[1])
        fit = optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}
        )
        return int(self._weight @ self._wrong(leads @ fit.x)) - self._forced

    def _wrong(self, leads: FloatArray) -> BoolArray:
        return np.bincount(self._owner, leads < 1e-6) > 0

    def _conflict(self, kept: BoolArray) -> IntArray | None:
        """A short conflict among these cases; ``None`` if none exists, empty if that is unknown."""
        active = np.flatnonzero(kept[self._owner])
        if not len(active):
            return None
        balance = self._leads[active].T

        def balanced(cost: FloatArray, normaliser: FloatArray) -> optimize.OptimizeResult:
            return vertex(
                cost,
                A_eq=sparse.vstack([balance, sparse.csr_array(normaliser[None])]),
                b_eq=np.append(np.zeros(balance.shape[0]), 1.0),
            )

        ones = np.ones(len(active))
        program = balanced(self._rng.random(len(active)), ones)
        if program.status == 0:
            # The least multipliers through one of its constraints give a shorter conflict.
            through = (np.arange(len(active)) == program.x.argmax()).astype(float)
            shorter = balanced(ones + 0.1 * self._rng.random(len(active)), through)
            multipliers = (shorter if shorter.status == 0 else program).x
            return np.unique(self._owner[active[multipliers > 1e-10]])
        return None if program.status == 2 else np.zeros(0, dtype=int)

    def _meet(self, conflicts: list[IntArray]) -> tuple[BoolArray, int]:
        """A light set of cases with one in each conflict, and a bound on the lightest."""
        n_cases = len(self._weight)
        if not conflicts:
            return np.zeros(n_cases, dtype=bool), 0
        members, starts = np.concatenate(conflicts), np.cumsum([0, *map(len, conflicts)])
        holds = sparse.csr_array(
            (np.ones(len(members)), members, starts), (len(conflicts), n_cases)
        )
        best = optimize.milp(
            self._weight,
            constraints=optimize.LinearConstraint(holds, lb=1),
            integrality=np.ones(n_cases, dtype=int),
            bounds=optimize.Bounds(0, 1),
            options={"node_limit": 50},
        )
        return np.asarray(best.x) > 0.5, int(np.ceil((best.mip_dual_bound or 0) - 1e-6))

    def _hinge_fit(self, given_up: BoolArray, budget: Budget) -> int:
        """The errors of a hinge fit that cares less, pass by pass, for the cases that it misses."""
        n_cases, n_weights = len(self._weight), self._leads.shape[1]
        slack = sparse.eye_array(n_cases, format="csr")[self._owner]
        care = np.where(given_up, 0.01, 1.0) * self._rng.exponential(size=n_cases)
        fewest = int(self._weight.sum())
        for _ in range(4):
            budget.programs -= 1
            program = vertex(
                np.append(np.zeros(n_weights), care * self._weight),
                A_ub=-sparse.hstack([self._leads, slack]),
                b_ub=-np.ones(len(self._owner)),
                bounds=[(None, None)] * n_weights + [(0, None)] * n_cases,
            )
            if program.status != 0:
                break
            wrong = self._wrong(self._leads @ program.x[:n_weights])
            fewest = min(fewest, int(self._weight @ wrong))
            care = 1 / (0.1 + program.x[n_weights:])
        return fewest


def _leads(features: sparse.csr_array, own: IntArray, rival: IntArray) -> sparse.csr_array:
    """The linear map from all classes' weights to each constraint's lead of own over rival."""
    entries = features.tocoo()
    rows, values = np.tile(entries.row, 2), np.concatenate([entries.data, -entries.data])
    classes = np.concatenate([own[entries.row], rival[entries.row]]).astype(np.int64)
    free = classes > 0  # Only differences count, so the first class's weights are 0.
    used, columns = np.unique(
        (classes * features.shape[1] + np.tile(entries.col, 2))[free], return_inverse=True
    )
    return sparse.csr_array((values[free], (rows[free], columns)), (len(own), len(used)))
