"""People's games. No file asks for them: each that was begun joins the files of its opponent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import ValidationError

from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.questions import HUMAN
from gin_eval.cassettes.store import CassetteStore, read_recording
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import digest, slug
from gin_eval.evalfile.study import EvalFile, Seated, Study
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.players.human import HumanSpec
from gin_eval.players.protocol import PlayerSpec
from gin_eval.schedules.schedule import Case


def people_in(file: EvalFile) -> list[PlayerSpec]:
    by_id = {}  # A sweep seats each player at several tables.
    for player in file.players:
        if player.spec.is_person:
            by_id[player.spec.id] = player.spec
    return list(by_id.values())


def rivals_in(file: EvalFile) -> list[Seated]:
    """Those against whom a person may sit down."""
    return [player for player in file.players if not player.spec.is_person]


def game_against(rival: Seated, person: PlayerSpec, seed: int, seat: int) -> GamePlan:
    return GamePlan(rival.table, seed, (rival.spec, person) if seat else (person, rival.spec))


def peoples_games(store: CassetteStore) -> tuple[list[Identity], list[str]]:
    """The games that people have begun, finished or not, and why any could not be read."""
    games, problems = [], []
    # By stem, since a crash can leave a game with both its journal and its cassette.
    paths = {store.stem(path): path for path in store.peoples_recordings()}
    for path in paths.values():
        try:
            games.append(read_recording(path).identity)
        except (GinEvalError, OSError) as error:
            problems.append(str(error))
    return games, problems


def person_in(game: Identity) -> tuple[int, str]:
    """The person's seat and id."""
    types = [seat["type"] for seat in game["seats"]]
    seat = types.index(HUMAN)
    return seat, game["seats"][seat]["id"]


def find_person(study: Study, name_or_id: str) -> PlayerSpec:
    """As a file lists them, if one does. Raises GinEvalError if a person cannot be called that."""
    by_name, by_id = {}, {}
    for file in study.files.values():
        for listed in people_in(file):
            by_name[listed.name] = by_id[listed.id] = listed
    known = by_name | by_id
    try:
        person = known.get(name_or_id.strip()) or HumanSpec(type=HUMAN, name=name_or_id)
    except ValidationError:
        raise GinEvalError("A name is 1 to 200 printable characters, on one line.") from None
    for file in study.files.values():
        if any(person.name in (rival.spec.name, rival.spec.id) for rival in rivals_in(file)):
            raise GinEvalError(f"{person.name!r} is a player in {file.label}, and not a person.")
    return person


def with_people(study: Study, store: CassetteStore) -> Study:
    """The study with a case for each game that a person has begun against one of its players."""
    games, warnings = peoples_games(store)
    people = {}
    for id in sorted({person_in(game)[1] for game in games}):
        try:
            people[id] = find_person(study, id)
        except GinEvalError as error:
            warnings.append(f"The games of a person are not counted: {error}")
    played = []
    for game in games:
        _, id = person_in(game)
        if id in people:
            played.append((people[id], game))
    files = {}
    for path, file in study.files.items():
        cases = list(_cases(file, played))
        files[path] = replace(file, cases=[*file.cases, *cases])
        for case in cases:
            # Leaving a lost game unfinished must not flatter anybody unnoticed.
            if not case.is_recorded(store) and store.journal(case.group[0].stem).exists():
                first, second = case.players
                warnings.append(
                    f"{first.name} against {second.name} on seed {case.group[0].seed} is "
                    "unfinished, and not counted. `gin-eval play` resumes it."
                )
    return replace(study, files=files, warnings=warnings)


def _cases(file: EvalFile, played: Sequence[tuple[PlayerSpec, Identity]]) -> Iterator[Case]:
    by_hand = f"a person has yet to play this to its end: gin-eval play {file.label}"
    names = {case.name for case in file.cases}
    absent = {person.id: person for person in people_in(file)}
    for person, game in played:
        seat, _ = person_in(game)
        for rival in rivals_in(file):
            if rival.spec.id != game["seats"][1 - seat]["id"]:
                continue
            plan = game_against(rival, person, game["seed"], seat)
            if plan.identity != game:  # It was played under other rules or settings.
                continue
            first, second = (slug(player.id) for player in plan.players)
            name = f"{first}-vs-{second}[seed{plan.seed}{rival.tag}]"
            if name in names:  # Different ids can give one slug.
                name += f"-{plan.id[:6]}"
            names.add(name)
            absent.pop(person.id, None)
            yield Case(name, [plan], by_hand)
    # pytest fails when it collects nothing, so a listed person with no game gets one to skip.
    for person in absent.values():
        rival = rivals_in(file)[0]
        name = f"{slug(person.id)}[unplayed-{digest(person.id)[:6]}]"
        yield Case(name, [game_against(rival, person, file.seeds[0], 0)], by_hand)
