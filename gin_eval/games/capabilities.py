"""What a game may add to `Game`, one capability to a class.

`Game` inherits them all with these defaults, so callers never ask what a game supports. To add a
capability, override its members in your subclass of `Game`.
"""

from collections.abc import Mapping, Sequence
from importlib.resources.abc import Traversable
from typing import Any, ClassVar, Protocol, TypeVar

from gin_eval.common.randomness import Rng
from gin_eval.games.metrics import Claim, Landmark, Metric, Spotlight, Tally, Trait
from gin_eval.games.positions import Position, Skill
from gin_eval.games.state import Action, IllegalActionError, Outcome, Step, View

V_contra = TypeVar("V_contra", bound=View, contravariant=True)


class Wording(Protocol[V_contra]):
    """Words of the game's own, for a model's feedback and for people who read the moves."""

    def why_illegal(self, action: Action, view: V_contra) -> IllegalActionError:
        """What is wrong with an action from `read_action` that is not among the legal ones."""
        return IllegalActionError("not_listed", "That action is not one of the legal actions.")

    def describe(self, action: Action) -> str:
        """A legal action in a few words, for people."""
        return " ".join(map(str, action.values()))


class HiddenState(Protocol):
    """Lets `check_game` test that views leak nothing. Only that check requires it."""

    def redraw_hidden(self, state: Any, seat: int, rng: Rng) -> None:
        """Change at random, in place, all that `seat` may not know; nothing if nothing is hidden.

        Only the conformance suite calls this, to check that the seat's view stays the same.
        """
        raise NotImplementedError


class Setup(Protocol):
    """Facts by which an eval file is checked, and its cost estimated, before any play."""

    reference_bot: ClassVar[str] = "random"
    """The bot whose games last about as long as a capable model's, for estimates of cost."""
    phases: ClassVar[Sequence[str]] = ()
    """Every `phase` of its views. With none listed, an ensemble's `phases` go unchecked."""
    uses_history_level: ClassVar[bool] = False
    """True if its prompts follow `history_level`, which eval files may then set."""
    allows_random_move: ClassVar[bool] = True
    """False where a random move is a good one, since failing must never pay."""


class Measuring(Protocol):
    """Metrics of the game's own. The report adds their intervals, tables and charts."""

    def metrics(self) -> Sequence[Metric]:
        """What the leaderboard shows about each player, beside wins and points."""
        return ()

    def measure(self, steps: Sequence[Step], outcome: Outcome, seat: int) -> Mapping[str, Tally]:
        """One seat's share of each metric in one finished game, by the metric's key."""
        return {}

    def traits(self) -> Sequence[Trait]:
        """The words that may describe a player's style, each with its threshold."""
        return ()

    def landmarks(self) -> Sequence[Landmark]:
        """Bots' values of the metrics. Give none under rules that they were not measured for."""
        return ()


class Highlighting(Protocol):
    """Points the report's reader to the moves and games that are worth a look."""

    seats_differ: ClassVar[bool] = True
    """False where both seats face the same task, so that winning from both is no feat."""

    def mistake(self, step: Step) -> str | None:
        """A short sentence, if what the player was shown makes this move certainly a mistake."""
        return None

    def mistake_keys(self, step: Step) -> Sequence[str]:
        """The metrics that count this move's mistake, so that each count links to its own moves."""
        return ()

    def spotlights(self, steps: Sequence[Step], outcome: Outcome) -> Sequence[Spotlight]:
        """What would make one finished game worth reading."""
        return ()


class Grading(Protocol[V_contra]):
    """Values each legal action, so that a move can be graded by the points that it loses."""

    grade_version: ClassVar[int | None] = None
    """Of `action_values`. Grades are cached under it. None if the game has no grades."""
    large_loss: ClassVar[float] = 1.0
    """In points. The viewer marks a move that loses this much, and takes less for no mistake."""

    def action_values(self, views: Sequence[V_contra]) -> Sequence[Sequence[float]]:
        """For each view, an estimate of the points to expect from each legal action, in order.

        It must be repeatable, and use only what the prompts show of that one view.
        The views come together so that they can be worked out in bulk.
        """
        raise NotImplementedError


class Positions(Protocol[V_contra]):
    """Fixed decisions that every player is asked. With `action_values`, the defaults do."""

    margin_points: ClassVar[float] = 0.10
    """The quick gate's default margin, in points lost a decision."""
    margin_in_games: ClassVar[float | None] = None
    """What that margin is worth as a share of games, if that has been measured."""
    loss_cap: ClassVar[float | None] = None
    """The quick gate counts no weighted loss as more than this, in points.

    A weighted loss is a loss times its position's weight, over the mean weight in that block.
    None is the largest that its first block could give.
    """
    position_bots: ClassVar[Sequence[str]] = ()
    """Who plays the games that positions come from, if not just the `reference_bot`."""
    positions_a_game: ClassVar[int] = 10
    """About how many tell as much as a game. It only sets where a gate's interval is narrowest."""
    caches_positions: ClassVar[bool] = False
    """True if blocks are slow to make, so that they are kept. It needs `read_position_view`."""
    twin_change: ClassVar[str | None] = None
    """How a twin differs from its original, as in "the suits exchanged". None without twins."""

    def position_block(self, seed: int, index: int, size: int) -> Sequence[Position] | None:
        """Exactly `size` positions from games that no other block uses. They must never change.

        A count may end inside a block, so every prefix must be a fair sample, with each twin after
        its original. With None, positions are drawn from seeded games among `position_bots`.
        """
        return None

    def skills(self) -> Sequence[Skill]:
        """The skills that its positions test, other than moving legally and consistency."""
        return ()

    def position_view(self, view: V_contra) -> dict[str, Any]:
        """The view as an answer keeps it. Add what a move log leaves to the game's record."""
        return view.to_json()

    def read_position_view(self, written: Mapping[str, Any]) -> Any:
        """The view that `position_view` wrote."""
        raise NotImplementedError

    def forfeit_value(self, view: V_contra) -> float | None:
        """The points to expect from giving up, on the scale of `action_values`.

        With None, giving up costs as much as the worst legal action.
        """
        return None


class Luck(Protocol):
    """Tells luck from skill, so that fewer games give the same certainty."""

    luck_version: ClassVar[int | None] = None
    """Of `luck`, whose values never change once released."""

    def luck(self, steps: Sequence[Step], outcome: Outcome) -> float | None:
        """What chance was worth to seat 0 in one finished game, as a share of a win.

        Its mean must be exactly zero, whoever plays. None if the game cannot tell.
        """
        return None


class Gating(Protocol):
    """Tells a gate what to weigh, and how much that varies."""

    strong_bot: ClassVar[str | None] = None
    """A gate first checks that it would fail `random` against this bot. None skips the check."""
    scores_count_rounds: ClassVar[bool] = False
    """Scores are rounds won, so a gate weighs the share of those and not of games."""
    pair_variance: ClassVar[float] = 0.125
    """Of what a gate weighs, between equal players. It tells how many seeds a gate needs."""


class ReasonChecking(Protocol[V_contra]):
    """Checks what a model says about the position when it explains a move."""

    def check_reason(self, reason: str, view: V_contra, action: Action) -> Sequence[Claim]:
        """The statements in a model's reason that the view settles. Leave out any in doubt."""
        return ()


class PlayingByHand(Protocol[V_contra]):
    """Comforts for a person who plays at the terminal."""

    def read_typed(self, text: str, view: V_contra) -> Action | None:
        """The action, legal or not, that a person means by a spelling of this game's own.

        With None, the text is matched against the words of `describe`.
        """
        return None

    def recap(self, before: V_contra, view: V_contra) -> str | None:
        """For a person, a sentence on what changed between two views of the same seat."""
        return None


class Viewing(Protocol[V_contra]):
    """How the game appears in the move log and the viewer."""

    table_view: ClassVar[Traversable | None] = None
    """A folder of scripts and styles that draw the game in the viewer. None is the plain view."""

    def locate(self, view: V_contra) -> Mapping[str, int]:
        """Where a decision falls in the game, as extra keys of its line in the move log."""
        return {}
