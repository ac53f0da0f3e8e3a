from . import downloads as downloads, opt_outs as opt_outs, removals as removals, sources as sources
from .batch import Manifest as Manifest, export_batch as export_batch
from .downloads import MEDIA_TYPES as MEDIA_TYPES, disposition as disposition
from .exporting import check_target as check_target, export as export
from .formats import format_for as format_for
from .log import confirm_upload as confirm_upload, history as history
from .options import BatchOptions as BatchOptions, ExportOptions as ExportOptions, PhoneSpelling as PhoneSpelling
from .orders import ExportReport as ExportReport
from .removals import Removal as Removal, finish as finish, pending as pending
from .sources import Kind as Kind, Listed as Listed
