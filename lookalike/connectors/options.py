"""What a user can say about a source."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from lookalike.common import Flag, Options
from lookalike.ingest import ImportOptions
from lookalike.privacy import ChoiceOptions

LISTS = ("seed", "opt-outs")

Part = TypeVar("Part", bound=Options)


class SourceOptions(ImportOptions, ChoiceOptions):
    table: Literal["events", "users", "items", "impressions", "seed", "opt-outs"] | None = None
    """What the source feeds. Without it, the database is only written to."""
    url: Annotated[str | None, Flag("URL")] = Field(None, repr=False)
    """The database, as a SQLAlchemy URL. It is stored encrypted."""
    url_env: Annotated[str | None, Flag("VARIABLE")] = None
    """The environment variable that holds the URL."""
    password: str | None = Field(None, repr=False)
    """The password, unescaped, if the URL lacks it. It is stored encrypted."""
    password_env: Annotated[str | None, Flag("VARIABLE")] = None
    """The environment variable that holds the password."""
    query: Annotated[str | None, Flag("SQL")] = None
    """One SELECT statement."""
    cursor: Annotated[str | None, Flag("COLUMN")] = None
    """A time or a number that grows whenever a row is added or changed. Without it, each sync reads every row."""
    key: Annotated[str | None, Flag("COLUMN")] = None
    """The column that identifies a row, so that a changed row replaces the old one."""
    folder: Annotated[Path | None, Flag("DIR")] = None
    """A folder that files are dropped into, in place of a database."""
    pattern: Annotated[str, Flag("GLOB")] = "*"
    """Which of the folder's files to take, such as orders-*.csv."""
    seed: Annotated[str | None, Flag("NAME")] = None
    """The name of the seed that it feeds. The default is the source's."""
    replace: bool = False
    """Replace a source of the same name."""

    @field_validator("url", mode="before")
    @classmethod
    def as_text(cls, url: object) -> object:
        """SQLAlchemy's own URL is taken too."""
        return url.render_as_string(hide_password=False) if hasattr(url, "render_as_string") else url

    @model_validator(mode="after")
    def is_complete(self) -> Self:
        for_queries = self.query or self.cursor or self.key or self.password or self.password_env
        faults = {
            "give one of url, url_env and folder": sum(map(bool, (self.url, self.url_env, self.folder))) != 1,
            "give password or password_env, not both": self.password and self.password_env,
            "a folder takes no query, cursor, key or password": self.folder and for_queries,
            "say which table the source feeds": not self.table and (self.folder or self.query),
            "give a query": self.table and not (self.folder or self.query),
            "exported_at is for a single import": self.exported_at,
            "text must not hold a null character": any("\0" in str(value) for _, value in self),
        }
        if fault := next((fault for fault, applies in faults.items() if applies), None):
            raise ValueError(fault)
        return self

    def settings(self) -> dict[str, Any]:
        """All that may be stored in the open."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"url", "password", "replace"})


def part_of(settings: dict[str, Any], model: type[Part]) -> Part:
    """The options of an import or a list, among a source's."""
    return model.of(**{name: value for name, value in settings.items() if name in model.model_fields})
