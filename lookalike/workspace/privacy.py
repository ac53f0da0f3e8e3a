"""Opt-outs, opt-ins and erasure."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from lookalike import delivery, privacy
from lookalike.common import takes
from lookalike.operations import keywords
from lookalike.privacy import ChoiceOptions
from lookalike.workspace.base import Base, File, path_of


class PrivacyMethods(Base):
    @takes(ChoiceOptions)
    def preview_choice(self, file: File, **options: Unpack[keywords.Choice]) -> privacy.ChoicePreview:
        """Whom a list of opt-outs, opt-ins or erasures names, without changing anything."""
        return privacy.preview_choices(self.store, Path(file), ChoiceOptions.of(**options))

    @takes(ChoiceOptions)
    def suppress(self, file: File, **options: Unpack[keywords.Choice]) -> privacy.ChoiceReport:
        """Keep the listed people out of seeds, training, audiences and exports."""
        return privacy.suppress(self.store, Path(file), ChoiceOptions.of(**options))

    @takes(ChoiceOptions)
    def opt_in(self, file: File, **options: Unpack[keywords.Choice]) -> privacy.ChoiceReport:
        """Record that the listed people have agreed again, which lifts their refusals and opt-outs."""
        return privacy.opt_in(self.store, Path(file), ChoiceOptions.of(**options))

    @takes(ChoiceOptions)
    def forget(
        self, file: File, removals: File | None = None, **options: Unpack[keywords.Choice]
    ) -> privacy.ForgetReport:
        """Erase the listed people. Removal files for platforms go into the folder `removals`, or beside the list."""
        return privacy.forget(self.store, Path(file), path_of(removals), ChoiceOptions.of(**options))

    def removals(self) -> list[delivery.Removal]:
        """The removal files of every erasure that have yet to be dealt with, oldest first."""
        return delivery.removals.pending(self.store)

    def finish_removal(self, name: str) -> None:
        """Delete a removal file that has been uploaded."""
        delivery.removals.finish(self.store, name)
