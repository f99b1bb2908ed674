"""Which games may start or go on: the budget, and players that were stopped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import BudgetSpentError, RunStoppedError, UnfinishedError
from gin_eval.engine.plan import GamePlan
from gin_eval.judge.job import Review
from gin_eval.providers.endpoint import Endpoint
from gin_eval.runner.board import Board, Load
from gin_eval.runner.rehearsal import rehearse

# A game that has outlasted its expected length still has some way to go.
_LEAST_LEFT = 0.1


@dataclass(frozen=True, eq=False)
class Order:
    """A game to be recorded, or a judge's review of one, and the budget that pays for it."""

    plan: GamePlan | Review
    pair: Sequence[GamePlan | Review]
    pot: str

    @property
    def is_review(self) -> bool:
        return isinstance(self.plan, Review)

    def expected_calls(self) -> dict[str, float]:
        """By player."""
        plan = self.plan
        return {e.player: max(rehearse(plan.table, e).decisions, 1) for e in plan.endpoints}

    def pair_is_begun(self, store: CassetteStore) -> bool:
        files = (path(plan.stem) for plan in self.pair for path in (store.cassette, store.journal))
        return any(file.exists() for file in files)


def load_of(calls_made: Mapping[Order, Counter[str]]) -> Load:
    """Sums up a worker's games in flight, given the calls that each player has made in them."""
    load = Load(games=[order.plan.id for order in calls_made])
    for order, made in calls_made.items():
        expected, left = order.expected_calls(), load.calls_left.setdefault(order.pot, {})
        for player, calls in expected.items():
            left[player] = left.get(player, 0) + max(calls - made[player], calls * _LEAST_LEFT)
        load.games_done += min(made.total() / sum(expected.values()), 1 - _LEAST_LEFT)
    return load


def refusal(board: Board, order: Order, asking: list[Endpoint]) -> UnfinishedError | None:
    """Why, for the rest of this run, these endpoints cannot be asked in this game."""
    stopped = (board.accounts[endpoint.player].stopped for endpoint in order.plan.endpoints)
    if reason := board.failed.get(order.plan.id) or board.halted or next(filter(None, stopped), ""):
        return UnfinishedError(reason)
    if board.stopping:
        return RunStoppedError("The run was stopped before this game was finished.")
    pot = board.pots[order.pot]
    if pot.left <= 0 and any(board.accounts[e.player].costs_money for e in asking):
        return BudgetSpentError(
            f"The budget of ${pot.cap:g} ({order.pot}) is spent. Every reply so far is kept: "
            "run the same command again to go on, or raise the cap with --gin-budget USD."
        )
    return None


def can_afford_new_pair(board: Board, order: Order) -> bool:
    """Whether the budget should still cover this pair after all the games in flight.

    With none in flight the answer is yes: what it buys is kept for the next run.
    """
    left = [
        e for load in board.workers.values() for e in load.calls_left.get(order.pot, {}).items()
    ]
    promised = sum(calls * board.accounts[player].dollars_per_call for player, calls in left)
    # A player's first pair always starts, since only its replies can tell what it costs.
    wanted = len(order.pair) * sum(
        calls * board.accounts[player].dollars_per_call
        for player, calls in order.expected_calls().items()
        if board.accounts[player].calls or player in dict(left)
    )
    is_free = not any(board.accounts[e.player].costs_money for e in order.plan.endpoints)
    return is_free or not promised or promised + wanted <= board.pots[order.pot].left
