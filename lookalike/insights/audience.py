"""An audience as users hold it: the stored one, and what can be asked about it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lookalike.audiences import StoredAudience
from lookalike.store import SAMPLE_FILE

if TYPE_CHECKING:
    from lookalike.insights.report import Report
    from lookalike.insights.sample import Sample
    from lookalike.insights.why import Why

REPORT_FILE = "report.json"


class Audience(StoredAudience):
    """The people who look most like a seed: `members()` lists them, and `report()` says how far to trust them."""

    @classmethod
    def of(cls, stored: StoredAudience) -> Audience:
        """The same audience, able to explain itself."""
        return cls(**vars(stored))

    def report(self) -> Report:
        """Its expected lift, and what sets its people apart. Computed on first use, and then kept."""
        from lookalike.insights.report import Report, make_report

        with self.store.in_use():
            stored = self.version.derived(REPORT_FILE, lambda: make_report(self).model_dump_json())
        return Report.model_validate_json(stored).model_copy(update={"audience": self.name})

    def sample(self) -> Sample:
        """Its best members with their reasons, and a map. Computed on first use, and then kept."""
        from lookalike.insights.sample import Sample, make_sample

        with self.store.in_use():
            sample = Sample.model_validate_json(
                self.version.derived(SAMPLE_FILE, lambda: make_sample(self).model_dump_json())
            )
            dataset = self.store.dataset()
            persons = [dataset.person(why.user_id) for why in sample.best]
        sample.best = [
            why for why, n in zip(sample.best, persons, strict=True) if n is not None and dataset.reachable[n]
        ]
        return sample

    @property
    def is_reported(self) -> bool:
        """Are `report` and `sample` ready, so that asking for them takes no time?"""
        return all((self.version / name).exists() for name in (REPORT_FILE, SAMPLE_FILE))

    def why(self, user_id: str) -> Why:
        """Why this person is a member. For anyone else, an `InputError` says why they are not."""
        return self.explain([user_id])[0]

    def explain(self, user_ids: list[str]) -> list[Why]:
        """`why`, for several members at once."""
        from lookalike.insights.why import explain

        with self.store.in_use():
            return explain(self, user_ids)
