"""What changed between two versions of a player, as the lines of a coloured diff."""

import re
from collections.abc import Iterable

_TAGS = {"-": "del", "+": "ins"}
# Reports that 0.1.0 wrote do not name the prompt before the sign.
_PROMPT_LINE = re.compile(r"(?:\w+ )?([-+])")
_SETTING = re.compile(r'(\S+), from (not set|"(?:[^"\\]|\\.)*"|[^\s"]+) to (.+)')


def diff_lines(changed: Iterable[str]) -> list[tuple[str, str]]:
    """Each with its HTML tag. A setting takes two lines, and a line of another kind stays plain."""
    lines = []
    for line in changed:
        of_prompt, of_setting = _PROMPT_LINE.match(line), _SETTING.fullmatch(line)
        if of_prompt:
            lines.append((_TAGS[of_prompt[1]], line))
        elif of_setting:
            key, before, after = of_setting.groups()
            lines += [("del", f"{key} - {before}"), ("ins", f"{key} + {after}")]
        else:
            lines.append(("span", line))
    return lines
