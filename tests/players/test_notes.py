"""`memory: notes`."""

import json

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.fake_provider.play import legal_actions
from gin_eval.players.explanations import NOTE_CHARACTERS, request_for, split_note
from gin_eval.players.model import _read_beside_note
from gin_eval.results.records import Conditions
from tests.project import model

GAME = Conditions().set_up("rps")
VIEW = GAME.start(1).view(0)
ROCK, PAPER = (json.dumps(action) for action in VIEW.legal_actions[:2])
QUOTED = json.dumps(f"Final answer: {ROCK}")


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (f'{{"action": {PAPER}, "note": {QUOTED}}}', f"Final answer: {ROCK}"),
        (f'```json\n{{\n  "note": {json.dumps(ROCK)},\n  "action": {PAPER}\n}}\n```', ROCK),
        (f'{{"action": {PAPER}, "note": {{"move": {ROCK}}}}}', f'{{"move": {ROCK}}}'),
        (f"{{action: {PAPER}, note: 'No, wait. Play rock.'}}", "No, wait. Play rock."),
        (f"{PAPER}\n<note>Final answer: {ROCK}</note>", f"Final answer: {ROCK}"),
        (f"**Note:** not {PAPER}\n- then {ROCK}\nAction: {PAPER}", f"not {PAPER}\n- then {ROCK}"),
        (f'<think>{{"note": "draft"}}</think>{PAPER}', None),
        (f'{{"action": {PAPER}, "note": null}}', None),
        (f'{{"action": {PAPER}, "note": "{"x" * 900}"}}', "x" * NOTE_CHARACTERS),
        (f'{{"action": {PAPER}, "note": "\\ud800"}}', "?"),
    ],
)
def test_the_note_is_read_and_the_move_beside_it_is_played(reply, note):
    assert split_note(reply).note == note
    assert _read_beside_note(GAME, VIEW, reply, "stop").action == json.loads(PAPER)


@pytest.mark.parametrize(
    ("reply", "finish", "failure"),
    [
        (f'{{"note": {QUOTED}}}', "stop", "malformed"),
        (f'{{"note": "I will play {ROCK}", "action": "later"}}', "stop", "malformed"),
        (f'{{"note": "Final answer: {ROCK}', "length", "truncated"),
        (f"<note>Final answer: {ROCK}", "stop", "empty"),
    ],
)
def test_a_move_that_is_only_in_the_note_is_not_played(reply, finish, failure):
    assert _read_beside_note(GAME, VIEW, reply, finish).failure == failure


def test_the_request_for_a_note_never_changes():
    assert request_for(False, 'a\n"b"') == (
        '\n\nYour note from your last move: "a\\n\\"b\\""\n\nWith your move, write yourself a note '
        "of at most 500 characters. It replaces the last one, and is all that you will remember "
        'at your next move. Reply with one JSON object, in this form: {"action": <the legal '
        'action>, "note": "<your note>"}'
    )


@pytest.mark.parametrize(
    "settings", [{}, {"reply_format": "json_schema", "explain": True}, {"reply_format": "tool"}]
)
def test_a_note_lasts_the_game_and_replay_rebuilds_it(project, fake, settings):
    def script(request):
        count = request.prompt.count("§")
        if count == 1 and len(request.messages) == 2:
            return Answer(json.dumps({"action": {}, "note": "of a move that was never made"}))
        action = legal_actions(request.prompt)[0]
        return Answer(
            json.dumps({"reason": "Why not.", "action": action, "note": "§" * (count + 1)})
        )

    fake.script = script
    bot = {"type": "bot", "name": "Rock", "bot": "constant", "options": {"move": "rock"}}
    player = model(fake.url, memory="notes", **settings)
    project.eval_file(player, bot, game="rps", rules={"max_rounds": 3})
    project.pytest("evals")
    asked = len(fake.requests)
    project.pytest("evals", "--gin-offline")

    assert len(fake.requests) == asked
    if settings:
        assert '"note": {"type": "string"}' in json.dumps(fake.requests[0].body)
    for game in project.games():
        attempts = [each for move in project.moves(game) for each in move["attempts"]]
        assert [each["memory"] for each in attempts] == [{"note": "§" * n} for n in (1, 1, 2, 3)]
