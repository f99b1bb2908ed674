"""The three prompt templates of a game, filling them in, and a user's own in their place."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr, field_validator

from gin_eval.common.files import read_saved_text
from gin_eval.common.naming import digest
from gin_eval.common.settings import SettingError, Settings
from gin_eval.games.protocol import Game

PARTS = ("system", "turn", "feedback")
SHARED_NAMES = ("available_actions", "error_message", "raw_response")
MAX_TEMPLATE_BYTES = 512 * 1024
_DIFF_LINES, _DIFF_WIDTH = 12, 160
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ATTEMPTED_NAME = re.compile(r"\{\{ ?\w+ ?\}\}|\{ ?[^\W\d][\w -]{0,40}\}")
_TEXT_ID = re.compile(r"text-[0-9a-f]{16}")


@dataclass(frozen=True)
class Template:
    """Text in which only known `{names}` are replaced, so JSON braces need no escaping."""

    text: str

    @cached_property
    def _pieces(self) -> list[str]:
        return _PLACEHOLDER.split(self.text.strip())

    @property
    def names(self) -> list[str]:
        return self._pieces[1::2]

    def fill(self, values: Mapping[str, str]) -> str:
        pieces = self._pieces.copy()
        # Plain text and names take turns.
        for index in range(1, len(pieces), 2):
            name = pieces[index]
            pieces[index] = values.get(name, f"{{{name}}}")
        return "".join(pieces)


@dataclass(frozen=True)
class Prompts:
    label: str
    """`vN`, or `custom-` and a digest of the texts."""
    system: Template
    turn: Template
    feedback: Template
    own: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The texts of the parts that are a user's own."""

    @property
    def is_custom(self) -> bool:
        return self.label.startswith("custom-")

    @property
    def texts(self) -> dict[str, str]:
        return {part: getattr(self, part).text for part in PARTS}

    def replacing(self, texts: Mapping[str, str]) -> "Prompts":
        """These prompts with some parts replaced by the user's own."""
        parts = []
        for name in PARTS:
            parts.append(Template(texts[name]) if name in texts else getattr(self, name))
        label = f"custom-{digest([part.text.strip() for part in parts])}"
        system, turn, feedback = parts
        return Prompts(label, system, turn, feedback, {**self.own, **texts})

    def under(
        self, game: type[Game[Any]], version: int | None, texts: Mapping[str, str]
    ) -> "Prompts":
        """These prompts with a player's own settings over them, key by key."""
        base = self if version is None else built_in_prompts(game, version)
        return base.replacing({**self.own, **texts}) if texts or version else self


def prompt_versions(game: type[Game[Any]]) -> list[int]:
    folders = (entry.name for entry in game.prompts.iterdir())
    return sorted(int(name[1:]) for name in folders if re.fullmatch(r"v\d+", name))


@cache
def built_in_prompts(game: type[Game[Any]], version: int = 1) -> Prompts:
    folder = game.prompts / f"v{version}"
    texts = ((folder / f"{part}.txt").read_text(encoding="utf-8") for part in PARTS)
    system, turn, feedback = map(Template, texts)
    return Prompts(f"v{version}", system, turn, feedback)


def check_version(game: type[Game[Any]], version: int) -> None:
    versions = prompt_versions(game)
    if version not in versions:
        message = f"no such version; {game.title} has {', '.join(map(str, versions))}"
        raise SettingError(message, "prompts", "version")


def read_templates(choice: Settings, folder: Path) -> dict[str, str]:
    """By part, the text of each file that a `prompts` setting names."""
    texts = {}
    for part in PARTS:
        file = getattr(choice, part)
        if file:
            texts[part] = _read_template(folder, file, part)
    return texts


def _read_template(folder: Path, file: str, part: str) -> str:
    path = folder / file
    try:
        if path.stat().st_size > MAX_TEMPLATE_BYTES:
            problem = f"it is larger than the limit of {MAX_TEMPLATE_BYTES:,} bytes"
        else:
            text = read_saved_text(path)
            if text.strip():
                return text
            problem = "it is empty"
    except OSError as error:
        start = "the current folder" if folder == Path() else "the eval file's folder"
        problem = f"{error.strerror}. Paths start from {start}"
    except UnicodeError:
        problem = "save it as UTF-8"
    raise SettingError(f"cannot use {path}: {problem}", "prompts", part)


def template_warnings(prompts: Prompts, game_names: Collection[str]) -> list[str]:
    """What is probably a slip in a user's templates, though it may be meant."""
    warnings = []
    for part in prompts.own:
        known = [*game_names, *(SHARED_NAMES if part == "feedback" else SHARED_NAMES[:1])]
        for written in dict.fromkeys(_ATTEMPTED_NAME.findall(prompts.own[part])):
            name = written.strip("{} ")
            if f"{{{name}}}" in written and name in known:
                continue
            nearest = get_close_matches(name.lower(), known, n=1)
            hint = (
                f"Did you mean {{{nearest[0]}}}?"
                if nearest
                else "`gin-eval prompts` lists the names."
            )
            if name in SHARED_NAMES and name not in known:
                hint = "It is only for the feedback template."
            warnings.append(f"the {part} template's {written} will not be filled in. {hint}")
    if prompts.own and SHARED_NAMES[0] not in prompts.system.names + prompts.turn.names:
        warnings.append(
            "neither the system nor the turn template has {available_actions}, so the legal "
            "actions are not listed."
        )
    return warnings


def changed_lines(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """A short diff of texts by part, with lines such as `system + Be brief.`"""
    lines = []
    for part in PARTS:
        old, new = (texts.get(part, "").strip().splitlines() for texts in (before, after))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if kind == "equal":
                continue
            removed, added = old[start:end], new[new_start:new_end]
            lines += _shown(f"{part} -", removed, added) + _shown(f"{part} +", added, removed)
    if len(lines) > _DIFF_LINES:
        return [*lines[:_DIFF_LINES], f"and {len(lines) - _DIFF_LINES:,} more"]
    return lines


def _shown(mark: str, lines: list[str], others: list[str]) -> list[str]:
    """A long line is cut to the stretch where it parts from its counterpart."""
    shown = []
    for index, line in enumerate(lines):
        if len(line) > _DIFF_WIDTH:
            other, same = others[index] if index < len(others) else "", 0
            while same < len(line) and line[same] == other[same : same + 1]:
                same += 1
            start = max(same - _DIFF_WIDTH // 4, 0)
            end = start + _DIFF_WIDTH
            line = ("..." if start else "") + line[start:end] + ("..." if line[end:] else "")
        if line.strip():
            shown.append(f"{mark} {line}")
    # One side of a rewrite must leave room for the other.
    most = _DIFF_LINES // 2 - 1
    if len(shown) > most + 1:
        return [*shown[:most], f"{mark} ({len(shown) - most:,} more lines)"]
    return shown


def text_id(text: str) -> str:
    """What stands for a player's own template in its behaviour."""
    return f"text-{digest(text.strip())}"


class OwnPrompts(Settings):
    """Files beside the eval file. A key that is left out keeps the eval file's value."""

    version: int | None = None
    system: str | None = None
    turn: str | None = None
    feedback: str | None = None


class WithPrompts(Settings):
    """For a type of player that may have prompts of its own. List it before PlayerSpec.

    Its behaviour takes `prompts.changed()`, and its conversations take `prompts_over`.
    """

    prompts: OwnPrompts = OwnPrompts()

    _texts: dict[str, str] = PrivateAttr(default={})
    """Empty if this was made from a stored identity, which only names the texts."""

    @field_validator("prompts", mode="before")
    @classmethod
    def _a_mapping(cls, written: Any) -> Any:
        if isinstance(written, str | list):
            raise ValueError("say which part the file replaces, as in {system: mine.txt}")
        return {} if written is None else written

    @property
    def own_texts(self) -> Mapping[str, str]:
        return self._texts

    def with_files(self, folder: Path) -> Self:
        texts = read_templates(self.prompts, folder)
        # Named by text and not by path, so an edit makes a new player and a move does not.
        ids = {part: text_id(text) for part, text in texts.items()}
        spec = self.model_copy(update={"prompts": OwnPrompts(version=self.prompts.version, **ids)})
        spec._texts = texts
        return spec

    def with_prompts_of(self, other: "WithPrompts") -> Self:
        spec = self.model_copy(update={"prompts": other.prompts})
        spec._texts = other._texts
        return spec

    def prompts_over(self, shared: Prompts, game: Game[Any]) -> Prompts:
        """What this player is sent at a table that has the `shared` prompts."""
        for part in PARTS:
            named = getattr(self.prompts, part)
            if named and not _TEXT_ID.fullmatch(named):
                raise SettingError(f"{named} has not been read: call with_files", "prompts", part)
        return shared.under(type(game), self.prompts.version, self._texts)


def members_of(player: Any) -> list[Any]:
    """Those who are sent prompts in this player's seat: an ensemble's members, or else itself."""
    return list(player.members) if player.type == "ensemble" else [player]


def prompts_of(player: object, shared: Prompts, game: Game[Any]) -> Prompts:
    return player.prompts_over(shared, game) if isinstance(player, WithPrompts) else shared


def with_own_prompts(player: object) -> list[WithPrompts]:
    """Those that have prompts of their own, among `members_of` a player."""
    found = []
    for each in members_of(player):
        if isinstance(each, WithPrompts) and each.prompts.changed():
            found.append(each)
    return found
