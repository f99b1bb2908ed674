"""Secrets that an earlier release left in a recording, which is never rewritten."""

import json
from collections.abc import Iterable
from pathlib import Path

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Recording, read_cassette, read_interactions
from gin_eval.cassettes.journal import read_journal
from gin_eval.common.json_values import json_object
from gin_eval.common.secret_settings import config_without_secrets
from gin_eval.common.secrets import HIDDEN, hide, hide_in, secrets_in_url, worth_hiding
from gin_eval.migrations.identities import secrets_in

_TEXT_FIELDS = ("sent", "text", "message", "details", "model", "fingerprint")
_PROMPT_KEYS = ("messages", "contents", "input", "system", "tools")


def without_leaks(recording: Recording) -> list[Call]:
    """Its calls, less any echo of a secret in its identity. The same list, if there is none."""
    secrets = secrets_in(recording.identity)
    if not secrets:
        return recording.calls
    calls = []
    for call in recording.calls:
        fields = {name: hide_in(getattr(call, name), secrets) for name in _TEXT_FIELDS}
        calls.append(call.model_copy(update=fields))
    return recording.calls if calls == recording.calls else calls


def holds_a_secret(path: Path, known: Iterable[str], *, is_journal: bool) -> bool:
    """Whether it holds one of the `known` secrets, or a setting or an address that is one."""
    if is_journal:
        recording, interactions = read_journal(path)
    else:
        recording, interactions = read_cassette(path), read_interactions(path)
    known = frozenset(known)
    stored = recording.model_dump_json()
    if secrets_in(recording.identity) or hide(stored, known) != stored:
        return True
    for interaction in interactions:
        request, stored = interaction["request"], json.dumps(interaction)
        found = set(secrets_in_url(request["uri"]))
        body = json_object(request["body"])
        settings = {key: value for key, value in body.items() if key not in _PROMPT_KEYS}
        config_without_secrets({"extra_body": settings}, found)
        if worth_hiding(found - {HIDDEN}) or hide(stored, known) != stored:
            return True
    return False
