"""The state that all workers of one run share."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from gin_eval.providers.billing import Bill
from gin_eval.runner.throttle import Throttle

_LOCK_SECONDS = 120


class Pot(BaseModel):
    """A budget, and what has been taken from it."""

    cap: float
    spent: float = 0.0
    presumed: float = 0.0
    """For calls that reported no usage, such as abandoned ones, and may still be billed."""

    @property
    def left(self) -> float:
        return self.cap - self.spent - self.presumed


class Account(BaseModel):
    """What one player has used in this run."""

    dearest_call: float | None
    """The most that one call should cost. None when the price is unknown."""
    reports_cost: bool = False
    """Its provider should give the cost of each call."""
    calls: int = 0
    priced_calls: int = 0
    dollars: float = 0.0
    """Faults and probes included, since further replies will bring their share of those."""
    cost_unknown: bool = False
    stopped: str | None = None
    """Why no more calls are made for it."""
    first_failures: list[str] = []
    """How each of its first replies failed, with an empty string for one that did not."""
    cut_by_the_server: bool = False

    @property
    def dollars_per_call(self) -> float:
        return self.dollars / self.priced_calls if self.priced_calls else self.dearest_call or 0.0

    @property
    def costs_money(self) -> bool:
        """As far as is known. A spent budget stops only such players."""
        if self.dearest_call is None:
            return self.reports_cost or self.dollars > 0
        return self.dearest_call > 0 or self.dollars > 0


class Load(BaseModel):
    """One worker's games in flight. They are summed, because every call rewrites the board."""

    games: list[str] = []
    calls_left: dict[str, dict[str, float]] = {}
    """As expected, by pot and player."""
    games_done: float = 0.0
    """The parts of them that have been played."""


class Board(BaseModel):
    concurrency: int
    pots: dict[str, Pot]
    accounts: dict[str, Account]
    throttles: dict[str, Throttle]
    """By endpoint key."""
    workers: dict[str, Load] = {}
    """Those that play live."""
    failed: dict[str, str] = {}
    """Games that stopped for a reason of their own, with that reason."""
    stopping: bool = False
    halted: str | None = None
    """Why nothing more can be recorded, such as a full disk."""
    games_bought: int = 0
    reviews_bought: int = 0
    retries: int = 0
    uncaptured: int = 0
    """Replies whose HTTP traffic vcrpy did not see."""
    warnings: list[str] = []
    """Shown as soon as they arise, and kept in the run's results."""

    @property
    def games(self) -> set[str]:
        return {game for load in self.workers.values() for game in load.games}

    @property
    def calls_in_flight(self) -> int:
        return sum(throttle.total_in_flight for throttle in self.throttles.values())

    @property
    def spent(self) -> float | None:
        """None once a call has been made at an unknown price."""
        if any(account.cost_unknown for account in self.accounts.values()):
            return None
        return round(sum(pot.spent for pot in self.pots.values()), 10)

    def warn(self, *warnings: str) -> None:
        self.warnings += [warning for warning in warnings if warning not in self.warnings]

    def charge(self, player: str, pot: str, bills: Iterable[Bill]) -> None:
        """All that a run spends is counted here."""
        account = self.accounts[player]
        for bill in bills:
            self.pots[pot].spent += bill.usd or 0.0
            account.dollars += bill.usd or 0.0
            account.cost_unknown |= bill.usd is None
            if bill.usd is None or not bill.itemised:
                self.presume(player, pot)

    def presume(self, player: str, pot: str) -> None:
        self.pots[pot].presumed += self.accounts[player].dollars_per_call

    def forget(self, worker: str) -> None:
        """Free all that a worker held, once it has ended or crashed."""
        self.workers.pop(worker, None)
        for throttle in self.throttles.values():
            throttle.in_flight.pop(worker, None)


class SharedBoard:
    """The board as one SQLite row, which gives locking and survives a worker's crash."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "board.sqlite"

    def create(self, board: Board) -> None:
        self._path.parent.mkdir(parents=True)
        with self._connect() as database:
            database.execute("CREATE TABLE board AS SELECT ? AS json", [board.model_dump_json()])

    def exists(self) -> bool:
        """It is created only for a run that has games to record."""
        return self._path.exists()

    def read(self) -> Board:
        with self._connect() as database:
            return Board.model_validate_json(_stored(database))

    @contextmanager
    def edit(self) -> Iterator[Board]:
        """Never await inside: every worker is held up until the block ends."""
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            board = Board.model_validate_json(before := _stored(database))
            yield board
            if (after := board.model_dump_json()) != before:
                database.execute("UPDATE board SET json = ?", [after])

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as database, database:
                # The board ends with the run, so it need not survive a power cut.
                database.execute("PRAGMA synchronous = OFF")
                yield database
        except sqlite3.OperationalError as error:
            raise OSError(f"{self._path}: {error}") from None


def _stored(database: sqlite3.Connection) -> str:
    return str(database.execute("SELECT json FROM board").fetchone()[0])
