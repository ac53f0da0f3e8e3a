"""What the routes share: the workspace, and models in memory that a thread keeps current."""

import logging
import threading

from fastapi import Request

from lookalike.api.token import token_of
from lookalike.errors import without_data
from lookalike.scoring.online import Snapshot
from lookalike.workspace import Workspace

RENEW_SECONDS = 0.5

log = logging.getLogger("lookalike.api")


class Service:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.snapshot, self.token = workspace, Snapshot(), ""
        self.stopping, self.renewing = threading.Event(), threading.Lock()

    def renew(self) -> None:
        with self.renewing:
            self.token = token_of(self.workspace.store)
            self.snapshot = self.snapshot.renewed(self.workspace.store)

    def keep_current(self) -> None:
        while not self.stopping.wait(RENEW_SECONDS):
            try:
                self.renew()
            except Exception as error:
                log.warning("The models in memory could not be renewed, and still serve: %s", without_data(error))


def service_of(request: Request) -> Service:
    return request.app.state.service


def workspace_of(request: Request) -> Workspace:
    return service_of(request).workspace
