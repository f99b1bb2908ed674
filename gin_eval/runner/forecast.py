"""What a user is told before any money is spent: the estimate, and whether the budgets suffice."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import RecordingError
from gin_eval.common.phrases import counted, dollars
from gin_eval.evalfile.cases import Gate
from gin_eval.evalfile.study import Study
from gin_eval.gate.schedule import expected_seeds, too_few_seeds, usable_seeds
from gin_eval.judge.job import Review
from gin_eval.runner.estimate import Estimate, estimate
from gin_eval.runner.habits import gather_clues
from gin_eval.runner.orders import Order

_HOW_TO_NARROW = (
    "The range is wide because nothing tells how much a model writes. To measure that, play with "
    "--gin-budget 1, which reaches one matchup (-k picks which), and ask again. Those calls are "
    "kept and count toward the study. Or say what you know in the eval file, as in "
    "`estimate: {reply_tokens: 800, seconds_per_call: 15}`."
)


class Forecast:
    """Of the games that are still to be bought. `caps` holds each budget by its name."""

    def __init__(
        self,
        orders: Sequence[Order],
        study: Study,
        store: CassetteStore,
        caps: Mapping[str, float],
        concurrency: int,
    ) -> None:
        self._orders, self._store, self._concurrency = orders, store, concurrency
        self._caps = {order.pot: caps[order.pot] for order in orders}
        self._clues = gather_clues(study, store)
        self._gates = _open_gates(orders, study, store)
        # A gate stops when it decides, so its later seeds are bought only if a case needs them.
        needed = {plan.id for case in study.cases() for plan in case.plans}
        for gate in self._gates:
            needed |= _game_ids(gate, store, expected_seeds(gate, store))
        spare = {id for gate in self._gates for id in _game_ids(gate, store)} - needed
        self._expected = [order for order in orders if _game_id(order) not in spare]

    def summary(self) -> str:
        return self._estimate(self._expected).summary()

    def lines(self) -> list[str]:
        """The answer to --gin-estimate."""
        if not self._orders:
            return ["Nothing is left to play: 0 calls, $0."]
        expected = self._estimate(self._expected)
        caps = ", ".join(f"${cap:g} ({pot})" for pot, cap in self._caps.items())
        lines = [
            expected.summary(),
            *self._gate_lines(),
            f"Budget: {caps}. A run stops there, even with games left.",
            *(f"Warning: {warning}" for warning in self.warnings()),
            "",
            *expected.details(),
        ]
        return [*lines, "", _HOW_TO_NARROW] if expected.is_guess else lines

    def warnings(self) -> list[str]:
        found = [self._shortfall(pot, cap) for pot, cap in self._caps.items()]
        found += [too_few_seeds(gate, self._store) for gate in self._gates]
        return [warning for warning in found if warning]

    def _gate_lines(self) -> list[str]:
        if len(self._expected) == len(self._orders):
            return []
        lines = []
        for gate in self._gates:
            seeds, ahead = len(usable_seeds(gate, self._store)), gate.settings.lookahead
            lines.append(
                f"That counts {expected_seeds(gate, self._store)} of the {seeds} seeds of "
                f"{gate.name}, by when it is expected to decide."
                + (f" It may begin up to {counted(ahead, 'pair')} more." if ahead else "")
            )
        whole = self._estimate(self._orders)
        return [*lines, f"If every seed is needed: {whole.games:,} games, costing {whole.cost()}."]

    def _shortfall(self, pot: str, cap: float) -> str | None:
        orders = [order for order in self._expected if order.pot == pot]
        needs = self._estimate(orders)
        if needs.dollars is None or needs.dollars[1] <= cap:
            return None
        games = {_game_id(order) for order in orders}
        gated = any(games & _game_ids(gate, self._store) for gate in self._gates)
        goal = "reach the gate's verdict" if gated else "finish the study"
        share = int(len(games) * cap / needs.dollars[1])
        return (
            f"The budget of {dollars(cap)} ({pot}) is probably too small to {goal}, which should "
            f"cost {needs.cost()}. It buys about {share:,} of {counted(len(games), 'game')}. "
            "Raise `budget_usd` or --gin-budget, or run again to go on: nothing is bought twice."
        )

    def _estimate(self, orders: Sequence[Order]) -> Estimate:
        plans = [order.plan for order in orders]
        return estimate(plans, self._clues, self._store, self._concurrency)


def _open_gates(orders: Sequence[Order], study: Study, store: CassetteStore) -> list[Gate]:
    wanted, gates = {order.plan.id for order in orders}, []
    for gate in study.gates():
        with suppress(RecordingError):  # The gate's own test reports a missing baseline.
            if wanted & _game_ids(gate, store):
                gates.append(gate)
    return gates


def _game_ids(gate: Gate, store: CassetteStore, seeds: int | None = None) -> set[str]:
    cases = [case for seed in usable_seeds(gate, store)[:seeds] for case in seed]
    return {plan.id for case in cases for plan in case.plans}


def _game_id(order: Order) -> str:
    return order.plan.game.id if isinstance(order.plan, Review) else order.plan.id
