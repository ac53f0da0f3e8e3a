"""Lists of people as files: one small description for each platform, and one writer."""

from lookalike.delivery.batch import Manifest, export_batch
from lookalike.delivery.exporting import check_target, export, history
from lookalike.delivery.orders import ExportReport
from lookalike.delivery.sources import Listed

__all__ = ["ExportReport", "Listed", "Manifest", "check_target", "export", "export_batch", "history"]
