"""The three prompt templates of a game, and filling them in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from gin_eval.common.naming import digest
from gin_eval.games.protocol import Game

PARTS = ("system", "turn", "feedback")
SHARED_NAMES = ("available_actions", "error_message", "raw_response")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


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

    @property
    def is_custom(self) -> bool:
        return self.label.startswith("custom-")

    def replacing(self, texts: Mapping[str, str]) -> "Prompts":
        """These prompts with some parts replaced by the user's own."""
        parts = []
        for name in PARTS:
            parts.append(Template(texts[name]) if name in texts else getattr(self, name))
        return Prompts(f"custom-{digest([part.text.strip() for part in parts])}", *parts)


def prompt_versions(game: type[Game[Any]]) -> list[int]:
    folders = (entry.name for entry in game.prompts.iterdir())
    return sorted(int(name[1:]) for name in folders if re.fullmatch(r"v\d+", name))


@cache
def built_in_prompts(game: type[Game[Any]], version: int = 1) -> Prompts:
    folder = game.prompts / f"v{version}"
    texts = ((folder / f"{part}.txt").read_text(encoding="utf-8") for part in PARTS)
    return Prompts(f"v{version}", *map(Template, texts))
