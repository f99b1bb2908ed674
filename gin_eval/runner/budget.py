"""A cap on spending, which sets each call's worst case aside before the call is sent."""

from dataclasses import dataclass, field

from gin_eval.common.errors import BudgetSpentError
from gin_eval.common.phrases import dollars

DEFAULT_BUDGET_USD = 10.0


@dataclass(eq=False)
class Reservation:
    """The money that is set aside for one model's call, or one agent's decision, in flight."""

    budget: "Budget"
    usd: float
    is_decision: bool


@dataclass(eq=False)
class Budget:
    name: str
    """Where it was set, for messages."""
    cap: float
    spent: float = 0.0
    unconfirmed: float = 0.0
    """The reservations of calls that were sent and gave no usable bill."""
    reservations: list[Reservation] = field(default_factory=list)

    @property
    def left(self) -> float:
        # Rounded, or ten calls of $0.10 would leave a little of $1.
        return round(self.cap - self.spent - self.unconfirmed, 10)

    @property
    def reserved(self) -> float:
        return round(sum(reservation.usd for reservation in self.reservations), 10)

    def has_room(self, *, within_a_decision: bool = False) -> bool:
        """Whether something is left even if every call in flight costs its most.

        So only the last call that is let in can take spending past the cap.
        """
        if self.reserved < self.left:
            return True
        # An agent's call must not wait for decisions, which may be waiting for it.
        only_decisions = all(each.is_decision or not each.usd for each in self.reservations)
        return within_a_decision and only_decisions

    def spent_error(self) -> BudgetSpentError:
        unbilled = ""
        if self.unconfirmed:
            unbilled = f", counting {dollars(self.unconfirmed)} for calls that gave no bill"
        return BudgetSpentError(
            f"The budget of ${self.cap:g} ({self.name}) is spent{unbilled}. Every reply so far is "
            "kept: run the same command again to go on, or raise the cap with --gin-budget USD."
        )


def budget_for(given: float | None, in_file: float | None, file: str) -> Budget:
    """The command's own cap wins over the eval file's."""
    if given is not None:
        return Budget("--gin-budget", given)
    if in_file is not None:
        return Budget(f"budget_usd in {file}", in_file)
    return Budget("the default", DEFAULT_BUDGET_USD)
