"""Opt-outs, opt-ins and erasure."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from lookalike.api.seeds import People, as_file
from lookalike.api.service import service_of, workspace_of
from lookalike.delivery import MEDIA_TYPES, disposition, removals
from lookalike.ingest import Text
from lookalike.privacy import ChoicePreview, ChoiceReport, ForgetReport

router = APIRouter()


class Chosen(People):
    country: Text | None = Field(None, description="The country of phone numbers that have no country code.")
    confirm: bool = Field(False, description="Go on although the list names a large share of the base.")
    skip_unreadable: bool = Field(False, description="Go on although some people cannot be read.")

    def options(self) -> dict[str, Any]:
        return self.model_dump(include={"country", "confirm", "skip_unreadable"})


@router.post("/choices/preview")
def preview_choice(request: Request, listed: Chosen) -> ChoicePreview:
    """How many people a list names, and whether it needs `confirm`. Nothing changes."""
    with as_file(request, listed) as file:
        return workspace_of(request).preview_choice(file, **listed.options())


@router.post("/opt-outs")
def opt_out(request: Request, listed: Chosen) -> ChoiceReport:
    """Keep people out of seeds, training, audiences and exports."""
    with as_file(request, listed) as file:
        report = workspace_of(request).suppress(file, **listed.options())
    service_of(request).renew()
    return report


@router.post("/opt-ins")
def opt_in(request: Request, listed: Chosen) -> ChoiceReport:
    """Record that people have agreed again, which lifts their refusals and opt-outs."""
    with as_file(request, listed) as file:
        report = workspace_of(request).opt_in(file, **listed.options())
    service_of(request).renew()
    return report


@router.post("/erasures")
def erase(request: Request, listed: Chosen) -> ForgetReport:
    """Erase people, for good. It answers when they are gone; if it is cut off, send it again."""
    with as_file(request, listed) as file:
        report = workspace_of(request).forget(file, **listed.options())
    service_of(request).renew()
    return report


@router.get("/removals")
def list_removals(request: Request) -> list[removals.Removal]:
    """The removal files of every erasure that have yet to be dealt with."""
    return workspace_of(request).removals()


@router.get("/removals/{name}", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def download_removal(request: Request, name: str) -> Response:
    file = removals.pending_named(workspace_of(request).store, name).file
    headers = {"Content-Disposition": disposition(file.name), "Cache-Control": "no-store"}
    return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix], headers=headers)


@router.delete("/removals/{name}", status_code=204)
def finish_removal(request: Request, name: str) -> None:
    """Delete a removal file, once it has been uploaded."""
    workspace_of(request).finish_removal(name)
