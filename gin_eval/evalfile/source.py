"""An eval file's YAML as plain values, with the line that each came from.

PyYAML parses; the values are built here, because its own constructor reads `1e-1` as text,
`010` as 8 and a name like `4.10` as 4.1, keeps the last of two equal keys, and forgets lines.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from gin_eval.common.errors import EvalFileError
from gin_eval.common.files import read_saved_text
from gin_eval.common.secrets import scrub
from gin_eval.common.settings import SettingError

MAX_BYTES = 512 * 1024
MAX_VALUES = 200_000
MAX_DEPTH = 30

Place = tuple[str | int, ...]

# These hold text even where it looks like a number or a truth value.
TEXT_KEYS = frozenset(
    [
        "name",
        "id",
        "revision",
        "model",
        "api_key",
        "api_version",
        "organization",
        "user",
        "anchor",
        "candidate",
        "baseline",
        "baseline_ref",
        "baseline_run",
    ]
)
_TAG = "tag:yaml.org,2002:"
_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Source:
    def __init__(self, path: Path, label: str) -> None:
        self.path = path
        self.label = label
        self._lines: dict[Place, int] = {}
        self._values_read = 0
        root = self._parse()
        if not isinstance(root, yaml.MappingNode):
            raise EvalFileError(f"{label}:1: an eval file is a mapping with `players` and `seeds`")
        self.values: dict[str, Any] = self._value(root, ())

    def is_for_gin_eval(self) -> bool:
        """False for another tool's YAML, which may share a folder with eval files."""
        return bool(self.values.keys() & {"players", "player0", "player1", "seeds"})

    def has(self, place: Place) -> bool:
        return place in self._lines

    def error(self, *found: SettingError) -> EvalFileError:
        """Each problem once, as `file:line: key: what is wrong`."""
        return EvalFileError("\n".join(dict.fromkeys(map(self._describe, found))))

    def _describe(self, problem: SettingError) -> str:
        place = problem.at
        # A missing key has no line, so the nearest mapping that holds it gives one.
        while place and place not in self._lines:
            place = place[:-1]
        key = ""
        for step in problem.at:
            key += f"[{step}]" if isinstance(step, int) else f".{step}"
        parts = [f"{self.label}:{self._lines.get(place, 1)}", key[1:], str(problem)]
        # A message may quote a value, and that value may be a provider's key.
        return scrub(": ".join(part for part in parts if part))

    def _parse(self) -> yaml.Node | None:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise EvalFileError(f"{self.label}: larger than the limit of {MAX_BYTES:,} bytes")
            text = read_saved_text(self.path)
            node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
            return node
        except OSError as error:
            problem = f": {error.strerror}"
        except RecursionError:
            problem = f": nested more than {MAX_DEPTH} levels deep"
        except UnicodeDecodeError as error:
            problem = f": {error.reason} at position {error.start}. Save the file as UTF-8."
        except yaml.reader.ReaderError as error:
            problem = f": {error.reason} at position {error.position}. Save the file as UTF-8."
        except yaml.MarkedYAMLError as error:
            problem = _syntax_problem(error)
            if "\N{NO-BREAK SPACE}" in text:
                problem += (
                    ". The file has no-break spaces, as text from a web page may: retype them."
                )
        raise EvalFileError(self.label + problem)

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self._count(place)
        if not node.tag.startswith(_TAG) or node.tag.startswith(f"{_TAG}python"):
            raise self.error(SettingError(f"the YAML tag {node.tag} is not supported", *place))
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node, as_text=place[-1] in TEXT_KEYS)
        if isinstance(node, yaml.SequenceNode):
            items = []
            for index, item in enumerate(node.value):
                items.append(self._inner(item, item, (*place, index)))
            return items
        mapping = {}
        for name, (key, value) in self._entries(node, place, depth=0).items():
            mapping[name] = self._inner(key, value, (*place, name))
        return mapping

    def _inner(self, marker: yaml.Node, node: yaml.Node, place: Place) -> Any:
        self._lines[place] = marker.start_mark.line + 1
        return self._value(node, place)

    def _entries(
        self, node: yaml.Node, place: Place, depth: int
    ) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """A mapping's key and value nodes by name, with those that `<<` merges in."""
        if not isinstance(node, yaml.MappingNode):
            raise self.error(SettingError("`<<` merges mappings only", *place))
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            self._count(place, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(SettingError("a key must be plain text", *place))
            if key.tag == f"{_TAG}merge":
                others = value.value if isinstance(value, yaml.SequenceNode) else [value]
                for other in others:
                    self._count(place, depth)
                    # As YAML has it, the first mapping that gives a key wins.
                    merged = self._entries(other, place, depth + 1) | merged
            elif key.value in own:
                self._lines[(*place, key.value)] = key.start_mark.line + 1
                first = own[key.value][0].start_mark.line + 1
                message = f"duplicate key; it is also on line {first}"
                raise self.error(SettingError(message, *place, key.value))
            else:
                own[key.value] = key, value
        return merged | own

    def _count(self, place: Place, merge_depth: int = 0) -> None:
        """A few lines of aliases can expand without end, so the file's size is no limit."""
        self._values_read += 1
        if self._values_read > MAX_VALUES:
            message = f"holds more than the limit of {MAX_VALUES:,} values once aliases expand"
        elif len(place) + merge_depth > MAX_DEPTH:
            message = f"nested more than {MAX_DEPTH} levels deep, or an alias holds itself"
        else:
            return
        raise self.error(SettingError(message, *place[:1]))


def _scalar(node: yaml.ScalarNode, *, as_text: bool) -> Any:
    text: str = node.value
    if node.style is not None:  # Quoted, or a block of text.
        return text
    if node.tag == f"{_TAG}null":
        return None
    if as_text:
        return text
    if node.tag == f"{_TAG}bool":
        return text.lower() in ("true", "yes", "on")
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _DECIMAL.fullmatch(text) else text


def _syntax_problem(error: yaml.MarkedYAMLError) -> str:
    """PyYAML's finding without its excerpt of the file, which could hold a key."""
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    problem = f":{line}: not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        problem += f" ({error.context}, from line {error.context_mark.line + 1})"
    return problem + (". Indent with spaces, not tabs." if "'\\t'" in problem else "")
