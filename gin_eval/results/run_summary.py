"""What varies between a recording and its replays: the `run` key of results.json."""

from pydantic import BaseModel


class LeftOut(BaseModel, frozen=True):
    """A case whose games could not be played to the end."""

    case: str
    reason: str


class RunSummary(BaseModel, frozen=True):
    name: str = "default"
    started_at: str
    seconds: float
    host: str
    versions: dict[str, str]
    command: str
    """The command that was run."""
    whole_command: str
    """The command that gives the whole study."""
    replay_command: str
    """The command that reproduces these results offline, even if they are partial."""
    continue_command: str | None = None
    """The one command that goes on with a partial run. It keeps the run's --gin-budget."""
    shard: str | None = None
    """Such as "2/4", if this run did all of one shard and nothing of the others."""
    new_spending_usd: float | None = 0.0
    """None when a call was made at an unknown price."""
    unconfirmed_spending_usd: float = 0.0
    """The most that the calls which gave no usable bill may have cost."""
    games_replayed: int = 0
    games_live: int = 0
    """Games with at least one new call. Games between bots count as neither."""
    positions_replayed: int = 0
    positions_live: int = 0
    """Answers that were bought in this run. Those of bots count as neither."""
    replayed_gates: list[int] = []
    """The places in `gates` of those whose verdict came from recordings alone."""
    missing_players: list[str] = []
    """Planned players with no counted game or answer."""
    unplayed_matchups: int = 0
    """Planned matchups with no counted game."""
    cases_in_study: int
    cases_counted: int
    left_out: list[LeftOut] = []
    warnings: list[str] = []
    revisions: list[str] = []
    """For each model whose earlier revision is recorded, a sentence on how the two compare."""

    @property
    def partial(self) -> bool:
        return self.cases_counted < self.cases_in_study
