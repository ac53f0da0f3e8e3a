"""The base of every set of options that a user can give."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from lookalike.common.errors import InputError

# One value may stand for a list of one.
Several = BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)
Words = Annotated[list[Annotated[str, Field(coerce_numbers_to_str=True)]], Field(max_length=10_000), Several]
Excluded = Annotated[Words, AfterValidator(lambda names: [name for name in names if name])]  # so that "" means none


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Check a user's options. One that is None takes its default."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(part for part in first["loc"] if isinstance(part, str))
            cause = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise InputError(f"Bad {name or 'options'}: {cause}.") from None
