"""Lists of people as files: one small description for each platform, and one writer."""

from lookalike.delivery.batch import Manifest, export_batch
from lookalike.delivery.exporting import check_target, export
from lookalike.delivery.log import confirm_upload, history
from lookalike.delivery.orders import ExportReport
from lookalike.delivery.sources import Listed

__all__ = ["ExportReport", "Listed", "Manifest", "check_target", "confirm_upload", "export", "export_batch", "history"]
