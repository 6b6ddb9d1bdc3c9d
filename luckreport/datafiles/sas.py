"""Turns a SAS transport or sas7bdat file into cells. Rows are numbered as SAS numbers observations."""

import io
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from luckreport import limits
from luckreport.datafiles.cells import Cells, array, as_cell
from luckreport.datafiles.header import WantedColumns, find_header, no_header
from luckreport.datafiles.raw import BLOCK_CELLS, Chunk, RawTable, gather
from luckreport.decoding import decode
from luckreport.errors import InputError

_TRANSPORT_ZERO = 16.0**-65  # what pandas makes of a 0
_CARD = 80  # a transport file is padded with spaces to a multiple of this many bytes


def _cells(column: "pd.Series[Any]") -> Cells:
    def cell(value: object) -> str:
        if isinstance(value, bytes):  # transport files do not state their encoding
            return value.decode() if value.isascii() else str(decode(value) or value)
        return as_cell(0.0 if value == _TRANSPORT_ZERO else value)

    codes, values = pd.factorize(column)  # a missing value has the code -1
    return array([*map(cell, values.tolist()), ""])[codes]


def _open_transport(path: Path) -> Any:
    content = path.read_bytes()
    if len(content) % _CARD or content.count(b"HEADER RECORD*******MEMBER ") != 1:
        raise ValueError
    reader: Any = pd.read_sas(io.BytesIO(content), format="xport", encoding=None, iterator=True)
    # pandas takes blank cells in the last card for padding, and so would drop the last rows.
    end = len(content) - _CARD + len(content[-_CARD:].rstrip(b" "))
    reader.nobs = reader.row_count = math.ceil((end - reader.record_start) / reader.record_length)
    return reader


def _open_sas7bdat(path: Path) -> Any:
    return pd.read_sas(path, format="sas7bdat", encoding="infer", iterator=True)


def _blocks(reader: Any, width: int) -> Iterator[Chunk]:
    step = BLOCK_CELLS // width + 1
    for start in range(0, reader.row_count, step):
        frame = reader.read(step)
        rows = np.arange(start, start + len(frame)) + 1
        yield Chunk(rows, np.column_stack([_cells(column) for _, column in frame.items()]))


def read_sas(path: Path, wanted: WantedColumns, transport: bool) -> RawTable:
    try:
        with _open_transport(path) if transport else _open_sas7bdat(path) as reader:
            if reader.row_count > limits.ROWS:
                raise InputError(f"{path.name} has more than {limits.ROWS:,} rows, the limit.", "file")
            names = list(reader.columns if transport else reader.column_names)
            if (header := find_header([names], wanted)) is None:
                raise no_header([names], wanted, path.name)
            return gather(path.name, None, header, _blocks(reader, len(names)))
    except InputError:
        raise
    except (
        ValueError,
        LookupError,
        TypeError,
        ArithmeticError,
        AssertionError,
        AttributeError,
        struct.error,
    ):
        raise InputError(
            f"{path.name} is damaged, or a kind of SAS file that cannot be read. "
            "Save the one data set as sas7bdat, version 5 transport or CSV.",
            "file",
        ) from None
