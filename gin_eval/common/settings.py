"""The base of everything that users write in an eval file."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator
from pydantic.fields import FieldInfo

RunName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,63}$")]
"""It names a folder."""


class SettingError(ValueError):
    """A bad setting. `at` leads from the validated object to the key at fault."""

    def __init__(self, message: str, *at: str | int) -> None:
        super().__init__(message)
        self.at = at


def unknown(what: str, written: object, valid: Iterable[str]) -> str:
    """A message for a name that does not exist, with the nearest one that does."""
    by_lower_case = {name.lower(): name for name in sorted(valid)}
    nearest = get_close_matches(str(written).lower(), by_lower_case, n=1)
    if nearest:
        hint = f"Did you mean {by_lower_case[nearest[0]]!r}?"
    else:
        hint = f"Choose from: {', '.join(by_lower_case.values()) or 'none'}."
    return f"unknown {what} {written!r}. {hint}"


def problems(error: ValidationError, *at: str | int) -> list[SettingError]:
    """Pydantic's findings in the words of an eval file. They never repeat a value."""
    found = []
    for detail in error.errors():
        place = (*at, *detail["loc"])
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, SettingError):
            found.append(SettingError(str(cause), *place, *cause.at))
        elif detail["type"] != "default_factory_not_called":
            message = str(cause or _PLAIN_WORDS.get(detail["type"], detail["msg"]))
            found.append(SettingError(message.removeprefix("Input "), *place))
    return found


_NUMBERS = (int, float, int | None, float | None)
_PLAIN_WORDS = {
    "missing": "this key is required",
    "float_parsing": "should be a valid number, with no $, %, unit or comma",
    "model_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
}


def _misplaced(key: object, valid: dict[str, FieldInfo]) -> str | None:
    """A message for a key that is spelt right, but belongs one level further in."""
    if f"{key}s" in valid:  # `seed` is far more often a slip for `seeds` than a misplaced key.
        return None
    for name, field in valid.items():
        if get_origin(field.annotation) is list:
            continue
        kinds = (field.annotation, *get_args(field.annotation))
        if any(key in getattr(kind, "model_fields", ()) for kind in kinds):
            return f"{key!r} belongs under {name!r}. Indent it there."
    return None


class Settings(BaseModel):
    """Frozen, and strict about unknown keys. A released default never changes."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, written: Any) -> Any:
        if isinstance(written, dict):
            valid = {field.alias or name: field for name, field in cls.model_fields.items()}
            for key, value in written.items():
                if key not in valid:
                    raise SettingError(_misplaced(key, valid) or unknown("key", key, valid), key)
                if isinstance(value, bool) and valid[key].annotation in _NUMBERS:
                    raise SettingError("should be a number", key)
        return written

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults.

        Only these enter a game's identity, so a new setting leaves old recordings valid.
        """
        return self.model_dump(mode="json", exclude_defaults=True)
