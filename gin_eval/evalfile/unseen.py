"""Changes since a git revision that a gate could not judge, since both sides would share them."""

import json
from pathlib import PurePosixPath

from gin_eval.evalfile.git import Revision
from gin_eval.players.protocol import PlayerSpec
from gin_eval.providers.config import ENVIRONMENT_PREFIX
from gin_eval.report.changes import Changes, changed_settings

_NEW_REVISION = "Give it a new `revision`, and the gate will compare the two."


def unseen_change(
    old: PlayerSpec, new: PlayerSpec, changes: Changes, revision: Revision
) -> str | None:
    """Why the gate can give no verdict. None if it can."""
    return (
        _setting_in_a_variable(new)
        or _edited_data(old, new, revision)
        or _other_deployment(old, new, changes)
    )


def headers_of(player: PlayerSpec) -> list[object]:
    return [(each.config.headers, each.config.extra_headers) for each in player.endpoints()]


def _setting_in_a_variable(player: PlayerSpec) -> str | None:
    for endpoint in player.endpoints():
        for name in endpoint.config.counted_variables():
            return (
                f"A setting of {player.name} comes from the variable {name}, whose earlier value "
                "git does not hold. Write the value in the eval file. Keys and addresses may stay "
                "in variables."
            )
    return None


def _edited_data(old: PlayerSpec, new: PlayerSpec, revision: Revision) -> str | None:
    """The baseline's code runs in today's folder, so a plain path would give it today's file."""
    sources = {*old.source_files(), *new.source_files()}
    for path in revision.edited_files() if sources else ():
        if str(path) in sources:
            continue
        if any("__file__" not in line for line in _lines_naming(path, old)):
            return (
                f"{path} changed, and the baseline may read today's copy of it. Have the agent "
                f'open it on one line, as in `Path(__file__).parent / "{path.name}"`, and merge '
                "that before you change the file."
            )
        has_new_revision = _revisions(old) != _revisions(new)
        if _lines_naming(path, new) and not has_new_revision:
            return f"{path} changed, and the code of {new.name} names that file. {_NEW_REVISION}"
    return None


def _lines_naming(path: PurePosixPath, player: PlayerSpec) -> list[str]:
    """Of its code and its settings."""
    lines = json.dumps(player.behaviour(), indent=0, ensure_ascii=False).splitlines()
    for text in player.source_files().values():
        lines += text.splitlines()
    return [line for line in lines if f'{path.name}"' in line or f"{path.name}'" in line]


def _revisions(player: PlayerSpec) -> list[object]:
    behaviour = player.behaviour()
    return [each.get("revision") for each in (behaviour, *behaviour.get("members", ()))]


def _other_deployment(old: PlayerSpec, new: PlayerSpec, changes: Changes) -> str | None:
    variables = 0
    for key, values in changed_settings(old.behaviour(), new.behaviour()).items():
        is_address = key.endswith(("api_base", "base_url"))
        variables += is_address and all(ENVIRONMENT_PREFIX in value for value in values)
    if len(changes.lines) > variables:
        return None
    if variables or headers_of(old) != headers_of(new):
        what = "the variable that holds its address" if variables else "its headers"
        return f"Only {what} changed, so {new.name} may be another deployment. {_NEW_REVISION}"
    return None
