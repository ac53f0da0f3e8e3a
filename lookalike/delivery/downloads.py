"""An export as one file in memory, for a browser or an HTTP client. Nothing stays on disk."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from lookalike.delivery.batch import file_name
from lookalike.delivery.exporting import export
from lookalike.delivery.formats import format_for
from lookalike.delivery.orders import ExportReport
from lookalike.delivery.sources import Listed
from lookalike.settings import ExportOptions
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


@steady
def download(store: Store, listed: Listed, to: str, options: ExportOptions) -> Download:
    name = file_name(listed.name, format_for(to).name)
    store.files.mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=store.files, prefix="kept-") as folder:
        report = export(store, listed, Path(folder, name), to, options)
        if len(report.files) == 1:
            return Download(name, report.files[0].read_bytes(), report)
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in report.files:
                archive.write(file, file.name)
        return Download(f"{Path(name).stem}.zip", packed.getvalue(), report)


def disposition(name: str) -> str:
    return f"attachment; filename*=UTF-8''{quote(name)}"
