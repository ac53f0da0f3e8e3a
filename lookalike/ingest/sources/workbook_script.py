"""A script that writes a workbook's visible sheets as Parquet files, and prints their titles, in limited memory.

The reader lays out each sheet as a whole rectangle with a copy of every shared string, and aborts when memory runs
out. So it gets a process of its own, which imports nothing of ours and starts quickly.
"""

import errno
import json
import resource
import sys
from pathlib import Path

import fastexcel
from pyarrow import Table, parquet


def convert(file: Path, folder: Path) -> list[str]:
    book, titles = fastexcel.read_excel(file.read_bytes()), list[str]()
    for title in book.sheet_names:
        sheet = book.load_sheet(title, header_row=None, dtypes="string")
        if sheet.visible == "visible" and sheet.width:
            parquet.write_table(Table.from_batches([sheet.to_arrow()]), folder / f"sheet-{len(titles)}.parquet")
            titles.append(title)
    return titles


def limit(kind: int, most: int) -> None:
    soft, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(most, soft), hard))


if __name__ == "__main__":
    limit(resource.RLIMIT_CORE, 0)
    limit(resource.RLIMIT_DATA, int(sys.argv[3]))
    try:
        print(json.dumps(convert(Path(sys.argv[1]), Path(sys.argv[2]))))
    except fastexcel.FastExcelError:
        sys.exit(errno.EINVAL)
    except MemoryError:
        sys.exit(errno.ENOMEM)
    except OSError as error:
        sys.exit(error.errno)
