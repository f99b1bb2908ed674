"""What a game must provide. The rest of gin-eval knows games only through these types."""

from collections.abc import Callable, Mapping
from importlib.resources.abc import Traversable
from typing import Any, ClassVar, Protocol, TypeVar

from gin_eval.common.randomness import Rng
from gin_eval.common.settings import Settings
from gin_eval.games import capabilities
from gin_eval.games.metrics import Claim, Landmark, Metric, Spotlight, Tally, Trait
from gin_eval.games.positions import CONSISTENT, LEGAL, Position, Skill, Twin
from gin_eval.games.state import (
    Action,
    Forfeit,
    IllegalActionError,
    Outcome,
    State,
    Step,
    UnreadableActionError,
    V_co,
    View,
)

# Games in other packages import all of these from here.
__all__ = [
    "Action",
    "Bot",
    "Claim",
    "Forfeit",
    "Game",
    "IllegalActionError",
    "Landmark",
    "Metric",
    "Outcome",
    "Policy",
    "Position",
    "RandomBot",
    "Rng",
    "Settings",
    "Skill",
    "Spotlight",
    "State",
    "Step",
    "Tally",
    "Trait",
    "Twin",
    "UnreadableActionError",
    "V",
    "V_co",
    "View",
]

V = TypeVar("V", bound=View)

Policy = Callable[[V], Action]
"""One bot in one game. It is not asked about forced moves, and `noise` may move in its place."""


class Bot(Settings):
    """A scripted player. Its fields are its `options:`. A released bot's play never changes."""

    def start(self, rng: Rng) -> Policy[Any]:
        """The policy for one game, with all its randomness drawn from `rng`."""
        raise NotImplementedError


class RandomBot(Bot):
    """Plays any legal action, each as likely as the next."""

    def start(self, rng: Rng) -> Policy[View]:
        return lambda view: rng.choice(view.legal_actions)


class Game(
    capabilities.Wording[V],
    capabilities.HiddenState,
    capabilities.Setup,
    capabilities.Measuring,
    capabilities.Highlighting,
    capabilities.Grading[V],
    capabilities.Positions[V],
    capabilities.Luck,
    capabilities.Gating,
    capabilities.ReasonChecking[V],
    capabilities.PlayingByHand[V],
    capabilities.Viewing[V],
    Protocol[V],
):
    """A game for two seats under fixed rules.

    The members below are all that it needs to be played, recorded and ranked. Each base class is
    an optional capability, whose members a game overrides only if it wants that.
    """

    title: ClassVar[str]
    """Its name in reports."""
    version: ClassVar[int] = 1
    """Of the engine. It is written to the records."""
    rules_type: ClassVar[type[Settings]]
    """The keys of `rules:`."""
    bots: ClassVar[Mapping[str, type[Bot]]]
    """The scripted players, by the name that `bot:` gives."""
    prompts: ClassVar[Traversable]
    """A folder with `v1/system.txt`, `v1/turn.txt` and `v1/feedback.txt`."""

    def __init__(self, rules: Any, history_level: str = "last3") -> None:
        """`rules` is a `rules_type`. `history_level` is `none`, `lastN` or `full`."""

    def start(self, seed: int) -> State[V]:
        """A new game. The same seed must give the same game, since replay starts from it."""

    def prompt_names(self, view: V) -> Mapping[str, str]:
        """The text of each `{name}` in the prompts, from the rules and the view alone.

        gin-eval adds `available_actions`, `error_message` and `raw_response`.
        """

    def read_action(self, written: Mapping[str, Any], view: V) -> Action | None:
        """The action, legal or not, that a JSON object in a reply spells, in its standard form.

        Returns None for an object that is no attempt at an action, and raises
        UnreadableActionError for a failed attempt. `written` may hold any JSON at all.
        """


def skills_of(game: Game[Any]) -> list[Skill]:
    """The game's own skills, and those that are measured in the same way for every game."""
    meaning = "Every position tests this, and a legal move at the first attempt passes."
    skills = [Skill(LEGAL, "Moves legally", meaning, "provable"), *game.skills()]
    if game.twin_change is not None:
        meaning = (
            f"A position is asked again with {game.twin_change}, and the same move or an equally "
            "good one of the same kind passes."
        )
        skills.append(Skill(CONSISTENT, "Is consistent", meaning, "provable"))
    return skills
