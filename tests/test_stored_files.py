"""Cassettes, journals and the writing of files, below the level of a run."""

import errno
import gzip
import json
import os
import stat
import tracemalloc
from pathlib import Path

import pytest

from gin_eval.cassettes import format
from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Recording, read_cassette, read_interactions, write_cassette
from gin_eval.cassettes.journal import Journal, read_journal
from gin_eval.cassettes.store import CassetteStore, stem_of
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest, digest_of_messages
from tests.project import edit_cassette

EDITS = {
    "details": {"memory": {}},
    "channel": "1",
    "player": "other",
    "request_hash": "1",
    "at": "2020-01-01T00:00:00+00:00",
    "text": "edited",
    "finish_reason": "length",
    "action": {"move": "paper"},
    "failure": "timeout",
    "message": "edited",
    "reader": 1,
    "latency_ms": 1,
    "charged_ms": 1,
    "price": {"input_per_million": 9},
    "cost_usd": 0,
    "model": "other",
    "fingerprint": "other",
    "fake": False,
    "litellm": "0",
}
TOKEN_EDITS = [{"tokens": {kind: 1}} for kind in ("input", "output", "cached", "reasoning")]


def identity(**settings):
    model = {"type": "llm", "id": "m", "llm_config": {"model": "openai/m", **settings}}
    return {"game": "rps", "seed": 1, "seats": [model, {"type": "bot", "id": "b"}]}


def a_call(prompt="Your move ♥"):
    call = Call(
        channel="0",
        player="m",
        request_hash="0",
        sent=[{"role": "user", "content": prompt}],
        at="2026-01-01T00:00:00+00:00",
        text="rock",
        latency_ms=5,
        charged_ms=5,
        cost_usd=0.25,
        fake=True,
        litellm="1",
    )
    return call.model_copy(update={"checksum": call.expected_checksum()})


RECORDING = Recording(identity=identity(), calls=[a_call(), a_call()])


@pytest.fixture
def cassette(tmp_path):
    write_cassette(tmp_path / "game.json.gz", RECORDING, [{"n": 1}, {"n": 2}])
    return tmp_path / "game.json.gz"


def test_the_checksum_covers_every_field(cassette):
    assert {*EDITS, "tokens", "sent", "checksum", "inner_calls"} == set(Call.model_fields)
    sound = cassette.read_bytes()
    for edit in [{key: value} for key, value in EDITS.items()] + TOKEN_EDITS:
        cassette.write_bytes(sound)
        edit_cassette(cassette, lambda metadata, edit=edit: metadata["calls"][1].update(edit))
        with pytest.raises(RecordingError, match="call 2 was changed"):
            read_cassette(cassette)
        edit_cassette(cassette, lambda metadata: None, reseal=True)
        assert read_cassette(cassette) != RECORDING


@pytest.mark.parametrize(
    "disguise",
    [
        lambda metadata: metadata["calls"][0].update(checksum=a_call().checksum_in(1)),
        lambda metadata: metadata["calls"][0].pop("checksum"),
        lambda metadata: metadata.update(format_version=1),
        lambda metadata: metadata.pop("format_version"),
    ],
)
def test_an_edited_call_cannot_pass_for_an_old_one(cassette, disguise):
    edit_cassette(cassette, lambda metadata: metadata["calls"][0].update(cost_usd=0))
    edit_cassette(cassette, disguise)
    with pytest.raises(RecordingError, match="damaged"):
        read_cassette(cassette)


@pytest.mark.parametrize("piece", [1, 7, 4096])
@pytest.mark.parametrize("layout", [{}, {"indent": 2, "sort_keys": True, "ensure_ascii": False}])
def test_any_layout_of_the_json_reads_the_same(cassette, monkeypatch, piece, layout):
    monkeypatch.setattr(format, "_PIECE", piece)
    content = json.loads(gzip.decompress(cassette.read_bytes()))
    cassette.write_bytes(gzip.compress(json.dumps(content, **layout).encode()))
    assert read_cassette(cassette, whole=True) == RECORDING
    assert list(read_interactions(cassette)) == content["interactions"]


def test_a_file_that_is_cut_off_or_corrupt_after_its_calls_is_damaged(cassette):
    write_cassette(cassette, RECORDING, [{"body": "x" * 1_000_000}])
    sound = cassette.read_bytes()
    for content in (sound[:-1], sound[:-40], sound[:-30] + b"?" + sound[-29:]):
        cassette.write_bytes(content)
        with pytest.raises(RecordingError, match="damaged"):
            read_cassette(cassette)


def test_only_a_whole_reading_parses_the_traffic(cassette):
    broken = gzip.decompress(cassette.read_bytes()).replace(b'{"n": 2}', b'{"n" 2}')
    cassette.write_bytes(gzip.compress(broken))
    assert read_cassette(cassette) == RECORDING
    with pytest.raises(RecordingError, match="not JSON"):
        read_cassette(cassette, whole=True)


def test_a_journal_of_version_2_goes_on_in_version_3(tmp_path):
    path, old = tmp_path / "game.journal", a_call()
    lines = [
        {"format_version": 2, "identity": identity()},
        {"call": old.model_dump(mode="json", exclude={"reader"}), "interactions": [{"n": 1}]},
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"call": {"torn')
    new = old.model_copy(update={"reader": 2})
    new = new.model_copy(update={"checksum": new.expected_checksum()})
    journal = Journal(path, identity())
    journal.append(new, [{"n": 2}])
    expected = Recording(format_version=3, identity=identity(), calls=[old, new])
    assert read_journal(path)[0] == expected
    cassette = tmp_path / "game.json.gz"
    journal.seal(cassette)
    assert read_cassette(cassette) == expected
    assert list(read_interactions(cassette)) == [{"n": 1}, {"n": 2}]
    edit_cassette(cassette, lambda metadata: metadata["calls"][1].pop("reader"))
    with pytest.raises(RecordingError, match="call 2 was changed"):
        read_cassette(cassette)


def test_a_journal_is_sealed_and_read_without_holding_its_traffic(tmp_path):
    journal, traffic = Journal(tmp_path / "game.journal", identity()), [{"body": "x" * 200_000}]
    for _ in range(40):
        journal.append(a_call(), traffic)
    tracemalloc.start()
    try:
        assert len(read_journal(tmp_path / "game.journal")[0].calls) == 40
        journal.seal(tmp_path / "game.json.gz")
        assert len(read_cassette(tmp_path / "game.json.gz").calls) == 40
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4_000_000  # Half of the traffic.
    assert list(read_interactions(tmp_path / "game.json.gz")) == traffic * 40


@pytest.mark.parametrize("settings", [{}, {"service_tier": "flex"}])
@pytest.mark.parametrize("damage", ["link", "empty", "cut"])
def test_a_cassette_that_cannot_be_read_still_counts_as_bought(tmp_path, settings, damage):
    stored = identity(**settings)
    path = CassetteStore(tmp_path, "default").cassette(stem_of(stored))
    write_cassette(path, Recording(identity=stored, calls=[a_call()]), [])
    if damage == "link":
        path.unlink()
        path.symlink_to(tmp_path / "elsewhere")
    else:
        path.write_bytes(path.read_bytes()[: -20 if damage == "cut" else 0])
    store, stem = CassetteStore(tmp_path, "default"), stem_of(identity())
    assert store.has_cassette(stem) and store.cassette(stem) == path
    assert not store.has_cassette(stem_of(identity() | {"seed": 2}))
    with pytest.raises(RecordingError, match="is a link" if damage == "link" else "damaged"):
        read_cassette(path)


def test_a_sound_cassette_of_other_settings_is_not_taken_for_this_game(tmp_path):
    other = identity(temperature=1, service_tier="flex")
    path = CassetteStore(tmp_path, "default").cassette(stem_of(other))
    write_cassette(path, Recording(identity=other, calls=[]), [])
    assert not CassetteStore(tmp_path, "default").has_cassette(stem_of(identity()))


def test_run_names_must_differ_in_more_than_case(tmp_path):
    (tmp_path / "March").mkdir()
    for run in ("March", "April"):
        CassetteStore(tmp_path, run).check_run_name()
    with pytest.raises(GinEvalError, match="'March'"):
        CassetteStore(tmp_path, "march").check_run_name()


def refuse(code):
    def refusing(*_):
        raise OSError(code, os.strerror(code))

    return refusing


def test_a_folder_that_cannot_be_synced_stops_nothing(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            refuse(errno.EINVAL)()

    monkeypatch.setattr(os, "fsync", fsync)
    write_atomically(tmp_path / "file", b"kept", durable=True)
    assert (tmp_path / "file").read_bytes() == b"kept"


def test_a_refused_write_names_the_file_and_leaves_it_whole(tmp_path, cassette, monkeypatch):
    journal = Journal(tmp_path / "game.journal", identity())
    journal.begin()
    monkeypatch.setattr(os, "fsync", refuse(errno.ENOSPC))
    with pytest.raises(OSError, match=r"game\.json\.gz"):
        write_atomically(cassette, b"new", durable=True)
    with pytest.raises(OSError, match=r"game\.journal"):
        journal.append(a_call(), [])
    assert read_cassette(cassette) == RECORDING
    assert not list(tmp_path.glob(".*"))


def test_a_file_in_use_need_not_be_replaced_by_the_same_content(tmp_path, monkeypatch):
    path = tmp_path / "prompts.json"
    path.write_bytes(b"same")
    monkeypatch.setattr(Path, "replace", refuse(errno.EACCES))
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    write_atomically(path, b"same")
    with pytest.raises(PermissionError, match=r"prompts\.json"):
        write_atomically(path, b"else")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "system", "content": 'Play "well" ♥\n'}],
        [{"role": "system", "content": "A"}, {"content": "♠", "role": "user"}] * 2,
        [{"role": "user", "content": [{"type": "text", "text": "A"}]}],
        [{"role": "user", "content": "A", "name": "B"}],
    ],
)
def test_the_quick_digest_of_messages_is_the_stored_one(messages):
    assert digest_of_messages(messages) == digest_of_messages(messages) == digest(messages)
