"""An export as one file in memory, for a browser or an HTTP client. Nothing stays on disk."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from lookalike.audiences import Standing
from lookalike.delivery.batch import file_name
from lookalike.delivery.exporting import check_options, fulfil
from lookalike.delivery.formats import format_for
from lookalike.delivery.options import ExportOptions
from lookalike.delivery.orders import ExportReport, Order, contents_of
from lookalike.delivery.sources import Listed, source_of
from lookalike.store import Store, steady

MEDIA_TYPES = {".csv": "text/csv", ".zip": "application/zip", ".parquet": "application/octet-stream"}


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes
    report: ExportReport

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[Path(self.name).suffix]


@dataclass(frozen=True)
class Offer:
    """What a download would be, if it were made now."""

    name: str
    report: ExportReport


@steady
def offer(store: Store, listed: Listed, to: str, options: ExportOptions) -> Offer:
    """It writes no file, logs nothing and starts no experiment."""
    order = order_for(listed, to, Path())
    check_options([order], options)
    report = contents_of(store, source_of(Standing(store, store.dataset()), listed), order, options).report
    return Offer(name_of(order, report), report)


@steady
def download(store: Store, listed: Listed, to: str, options: ExportOptions) -> Download:
    store.files.mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=store.files, prefix="kept-") as folder:
        order = order_for(listed, to, Path(folder))
        [report] = fulfil(store, [order], options)
        if len(report.files) == 1:
            return Download(name_of(order, report), report.files[0].read_bytes(), report)
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in report.files:
                archive.write(file, file.name)
        return Download(name_of(order, report), packed.getvalue(), report)


def order_for(listed: Listed, to: str, folder: Path) -> Order:
    chosen = format_for(to)
    return Order(listed, chosen, folder / file_name(listed.name, chosen.name), is_download=True)


def name_of(order: Order, report: ExportReport) -> str:
    return order.target.name if len(report.files) == 1 else f"{order.target.stem}.zip"


def disposition(name: str) -> str:
    return f"attachment; filename*=UTF-8''{quote(name)}"
