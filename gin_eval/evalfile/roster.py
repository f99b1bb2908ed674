"""The players of an eval file, and the rule that a name always means one player."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from gin_eval.cassettes.playback import differences
from gin_eval.common.settings import SettingError, problems
from gin_eval.evalfile.schema import FileSchema
from gin_eval.evalfile.source import Place, Source
from gin_eval.games.protocol import Game
from gin_eval.jobs.judge import JudgeSpec
from gin_eval.players.prompts import check_version, with_own_prompts
from gin_eval.players.protocol import PlayerSpec
from gin_eval.players.registry import player_spec, with_defaults


class Listed(NamedTuple):
    """A player, and where the file lists it."""

    place: Place
    spec: PlayerSpec

    @property
    def is_opponent(self) -> bool:
        return self.place[0] == "opponents"


def read_roster(schema: FileSchema, game: Game[Any], source: Source) -> list[Listed]:
    defaults = schema.defaults.changed()
    roster: list[Listed] = []
    found: list[SettingError] = []
    for place, player in _as_written(schema).items():
        try:
            spec = player_spec(with_defaults(player, defaults)).with_files(source.path.parent)
            for each in with_own_prompts(spec):
                if each.prompts.version is not None:
                    check_version(type(game), each.prompts.version)
            roster.append(Listed(place, spec.fitted_to(game)))
        except ValidationError as error:
            found += [_placed(problem, place, source) for problem in problems(error)]
        except SettingError as problem:
            found.append(_placed(problem, place, source))
    if found:
        raise source.error(*found)
    _refuse_duplicates(roster)
    if schema.judge and not any(listed.spec.explains for listed in roster):
        raise SettingError("no player has `explain: true`, so there is nothing to judge", "judge")
    return roster


def _as_written(schema: FileSchema) -> dict[Place, Any]:
    written: dict[Place, Any] = {}
    if schema.players:
        for index, player in enumerate(schema.players):
            written["players", index] = player
    else:
        written = {("player0",): schema.player0, ("player1",): schema.player1}
    for index, opponent in enumerate(schema.opponents or []):
        written["opponents", index] = opponent
    return written


def _placed(problem: SettingError, player: Place, source: Source) -> SettingError:
    """Point at the player's own key, or at the default that it inherited."""
    own = (*player, *problem.at)
    keys = problem.at
    if keys[:1] == ("members",):
        keys = keys[2:]  # An ensemble's members inherit the defaults as players do.
    default = ("defaults", *keys)
    inherited = bool(keys) and not source.has(own) and source.has(default)
    return SettingError(str(problem), *(default if inherited else own))


def _refuse_duplicates(roster: list[Listed]) -> None:
    for index, (place, spec) in enumerate(roster):
        for _, other in roster[:index]:
            if other.name == spec.name or _share_an_id(other, spec):
                key = "name" if other.name == spec.name else "id"
                message = f"duplicate {key} {getattr(spec, key)!r}."
                raise SettingError(
                    f"{message} Even in self-play each side needs its own.", *place, key
                )


def _share_an_id(one: PlayerSpec, other: PlayerSpec) -> bool:
    """A frozen revision may keep the id of a later one, since the two never meet."""
    are_revisions = (one.frozen or other.frozen) and one.identity() != other.identity()
    return one.id == other.id and not are_revisions


class Names:
    """Across a study's files, a name has one behaviour and one id, and an id has one name."""

    def __init__(self) -> None:
        self._by_name: dict[str, tuple[PlayerSpec, str]] = {}
        self._judge: tuple[JudgeSpec, str] | None = None

    def add_judge(self, judge: JudgeSpec, file: str) -> None:
        """A study has one, or its scores could not be compared."""
        if self._judge is None:
            self._judge = (judge, file)
        other, where = self._judge
        there = {"name": other.title, **other.behaviour()}
        here = {"name": judge.title, **judge.behaviour()}
        if changes := differences(there, here):
            message = f"{where} has another judge: {'; '.join(changes)}."
            raise SettingError(f"{message} Use one, or run the files apart.", "judge")

    def add(self, listed: Listed, file: str) -> None:
        spec = listed.spec
        other, where = self._by_name.setdefault(spec.name, (spec, file))
        if changes := differences(other.identity(), spec.identity()):
            message = f"{spec.name!r} is another player in {where}: {'; '.join(changes)}."
            raise SettingError(f"{message} Rename one of them.", *listed.place, "name")
        for other, where in self._by_name.values():
            if other.name != spec.name and _share_an_id(other, spec):
                message = f"the id {spec.id!r} belongs to {other.name!r} in {where}."
                raise SettingError(f"{message} Give it one name.", *listed.place, "id")
