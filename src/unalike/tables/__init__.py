"""Reads and writes users' tables: files in the usual formats, and pandas or polars frames."""

from unalike.tables.reading import TableSource, read_table
from unalike.tables.roles import ROLES, ColumnRoles, Columns
from unalike.tables.table import Table
from unalike.tables.writing import check_output, write_table

__all__ = [
    "ROLES",
    "ColumnRoles",
    "Columns",
    "Table",
    "TableSource",
    "check_output",
    "read_table",
    "write_table",
]
