"""What all the jobs of a live run share, and the checks that are made before its first call."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from gin_eval.cassettes.playback import must_repeat
from gin_eval.common.errors import GinEvalError, UnfinishedError
from gin_eval.jobs.job import Job
from gin_eval.providers.client import missing_variables
from gin_eval.providers.endpoint import AgentEndpoint, Endpoint
from gin_eval.runner.account import Account, needs_a_price, unknown_price
from gin_eval.runner.budget import Budget
from gin_eval.runner.throttle import Throttle, throttles_for


class SharedState:
    """Only the recorder's event loop changes it, so it needs no lock. Other threads may read."""

    def __init__(self, purchases: Sequence[tuple[Job[Any], Budget]]) -> None:
        """Raises GinEvalError if a key or a price is missing."""
        endpoints: dict[str, Endpoint] = {}
        agents: list[AgentEndpoint] = []
        for job, _ in purchases:
            agents += job.agents
            for endpoint in job.endpoints:
                endpoints[endpoint.player] = endpoint
        _require_variables(list(endpoints.values()))

        self.budgets = list(dict.fromkeys(budget for _, budget in purchases))
        self.throttles: dict[str, Throttle] = throttles_for(endpoints.values())
        """By endpoint key."""
        self.agent_throttles: dict[str, Throttle] = throttles_for(agents)
        """By the agent's id."""
        self.stopped_agents: dict[str, str] = {}
        """By the agent's id, why it is called no more."""
        self.accounts: dict[str, Account] = {}
        """By player."""
        self.stopped_players: dict[str, str] = {}
        """Why no more calls are made for each."""
        self.repeats_its_play: dict[str, bool] = {}
        """Of each player from another package, once a recording with it has been replayed."""
        self.stop_reason: GinEvalError | None = None
        """Why no more calls are made at all."""
        self.warnings: list[str] = []
        """Shown as soon as they arise, and kept in the run's results."""
        self.unknown_costs: set[str] = set()
        """Local models with no price, and agents that may have spent money without telling."""
        self.retries = 0
        self.uncaptured = 0
        """Replies whose HTTP traffic vcrpy did not see."""
        self._changed = asyncio.Event()
        for job, _ in purchases:
            for endpoint in job.endpoints:
                self._open_account(endpoint, job)

    @property
    def calls_in_flight(self) -> int:
        return sum(throttle.in_flight for throttle in self.throttles.values())

    @property
    def spent(self) -> float | None:
        """None once a call has been made at an unknown price."""
        known = round(sum(budget.spent for budget in self.budgets), 10)
        return None if self.unknown_costs else known

    @property
    def unconfirmed(self) -> float:
        """The most that the calls with no bill may have cost, those in flight included."""
        return round(sum(budget.unconfirmed + budget.reserved for budget in self.budgets), 10)

    async def write(self, writer: Callable[..., None], *arguments: Any) -> None:
        """In a thread. If the disk refuses, no further call starts, since none could be kept."""

        def write() -> None:
            try:
                writer(*arguments)
            except OSError as error:
                # Set from here, since the loop may start calls before it hears of the error.
                self.stop_reason = self.stop_reason or unwritable(error)
                raise

        await asyncio.to_thread(write)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def stop(self, reason: GinEvalError) -> None:
        self.stop_reason = self.stop_reason or reason
        self.notify()

    def refusal(
        self, job: Job[Any], budget: Budget, asking: Sequence[Endpoint]
    ) -> GinEvalError | None:
        """Why, for the rest of this run, these endpoints cannot be asked in this job."""
        for endpoint in job.endpoints:
            # Any of them, since the other's replies alone would not finish the job.
            if endpoint.player in self.stopped_players:
                return UnfinishedError(self.stopped_players[endpoint.player])
        for agent in job.agents:
            if agent.id in self.stopped_agents:
                return UnfinishedError(self.stopped_agents[agent.id])
        for player in job.outside_players:
            if self.repeats_its_play.get(player) is False:
                return UnfinishedError(f"Nothing more was bought, since {must_repeat([player])}")
        if self.stop_reason:
            return self.stop_reason
        if budget.left <= 0 and self.cost_money(asking):
            return budget.spent_error()
        return None

    def cost_money(self, endpoints: Sequence[Endpoint]) -> bool:
        return any(self.accounts[endpoint.player].costs_money for endpoint in endpoints)

    def notify(self) -> None:
        """Wake all that wait: a call has ended, or a job has come or gone."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def wait_for_change(self, at_most_seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most_seconds):
                await self._changed.wait()

    def closing_warnings(self) -> list[str]:
        warnings = list(self.warnings)
        if self.uncaptured:
            warnings.append(
                f"vcrpy did not see the HTTP traffic of {self.uncaptured} replies. They are "
                "recorded and replay in gin-eval, but not in stock vcrpy."
            )
        return warnings

    def _open_account(self, endpoint: Endpoint, job: Job[Any]) -> None:
        if endpoint.player in self.accounts:
            return
        if needs_a_price(endpoint):
            raise GinEvalError(f"{unknown_price(endpoint)} No call was made.")
        prompt_tokens = job.workload(endpoint).prompt_tokens
        self.accounts[endpoint.player] = Account.of_model(endpoint, prompt_tokens)


def unwritable(error: OSError) -> UnfinishedError:
    return UnfinishedError(
        f"Recordings cannot be written: {error}. Make room or fix the folder, then run the "
        "same command: it goes on from the last reply on disk."
    )


def _require_variables(endpoints: list[Endpoint]) -> None:
    lines = []
    for endpoint in endpoints:
        missing = missing_variables(endpoint.config)
        if missing:
            lines.append(f"  {endpoint.player} needs {', '.join(missing)}")
    if lines:
        problem = "Replies are still to be bought, and environment variables are unset:"
        advice = (
            "Set them, write them in .env, or leave those players out with -k. No call was made."
        )
        raise GinEvalError("\n".join([problem, *lines, advice]))
