"""What all sections share."""

import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from lockstep.times import format_duration, parse_duration

# The core's limits; importing them would load numba for `--help`. A test keeps the two equal.
MAX_ASSETS = 2_000
MAX_WINDOW = 100_000

MIN_WINDOW = 20


def beside_config(path: Path, info: ValidationInfo) -> Path:
    """A path in the config is relative to the config's folder."""
    return Path((info.context or {}).get("folder", ""), path.expanduser())


def readable_by(parse: Callable[[str], object]) -> AfterValidator:
    """For text that is kept as it was typed, once `parse` has not refused it."""

    def checked(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(checked)


ConfigPath = Annotated[Path, AfterValidator(beside_config)]
Duration = Annotated[int, BeforeValidator(lambda text: parse_duration(str(text))), PlainSerializer(format_duration)]
Ticker = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]
Window = Annotated[int, Field(ge=MIN_WINDOW, le=MAX_WINDOW)]


class Section(BaseModel):
    """A table of settings. Each field's docstring is its entry in the settings reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, table: Any) -> Any:
        table = _in_usual_case(table, cls)
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key.lower(), cls.model_fields, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(cls.model_fields)}"
                raise ValueError(f"there is no setting {key!r}; {hint}")
        return table


def _in_usual_case(value: Any, kind: Any) -> Any:
    """Settings' names, and the words that they choose from, may be typed in any case. Other text is left alone."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        typed = value.strip().lower() if isinstance(value, str) else None
        return next((choice for choice in arguments if str(choice).lower() == typed), value)
    if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Section):
        table: dict[str, Any] = {}
        for key, inner in value.items():
            name = str(key).strip().lower().replace("-", "_")
            field = kind.model_fields.get(name)
            table = overlay(table, {name: _in_usual_case(inner, field.annotation)} if field else {key: inner})
        return table
    if origin is dict:
        return (
            {key: _in_usual_case(inner, arguments[1]) for key, inner in value.items()}
            if isinstance(value, dict)
            else value
        )
    if origin is tuple:
        return [_in_usual_case(inner, arguments[0]) for inner in value] if isinstance(value, list) else value
    for argument in arguments:
        value = _in_usual_case(value, argument)
    return value


def overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    """`top` laid over `base`, table by table."""
    merged = dict(base)
    for key, value in top.items():
        under = merged.get(key)
        merged[key] = overlay(under, value) if isinstance(under, dict) and isinstance(value, dict) else value
    return merged
