"""Reads the columns that a dataset names from delimited text or a workbook, as people save them."""

from luckreport.datafiles.flags import FLAGS
from luckreport.datafiles.reader import read_table
from luckreport.datafiles.table import EMPTY, OTHER_CASE, Column, Kind, Labels, Table

__all__ = ["EMPTY", "FLAGS", "OTHER_CASE", "Column", "Kind", "Labels", "Table", "read_table"]
