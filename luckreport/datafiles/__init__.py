"""Reads the columns that a dataset names from text, a workbook or a SAS file, as people save them."""

from luckreport.datafiles.cells import FLAGS, MISSING
from luckreport.datafiles.header import NoColumnError
from luckreport.datafiles.reader import read_table
from luckreport.datafiles.table import EMPTY, OTHER_CASE, Column, DataTable, Kind, Labels

__all__ = [
    "EMPTY",
    "FLAGS",
    "MISSING",
    "OTHER_CASE",
    "Column",
    "DataTable",
    "Kind",
    "Labels",
    "NoColumnError",
    "read_table",
]
