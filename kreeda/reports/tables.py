"""One table written as both Parquet and CSV, a part at a time, so that its size costs no memory."""

import codecs
import contextlib
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from gamecore.storage.files import StrPath, failures_name, rename_patiently

ROWS_PER_GROUP = 16_384
FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"


class TableWriter:
    """Writes `<stem>.parquet` and `<stem>.csv`. They appear, whole, when the `with` block succeeds.

    In the CSV, text that a spreadsheet would run as a formula gets an apostrophe before it.
    """

    def __init__(self, stem: StrPath) -> None:
        self._targets = [Path(f"{os.fspath(stem)}.{suffix}") for suffix in ("parquet", "csv")]
        # Fixed names, so that a resumed run reuses what a killed one left.
        self._drafts = [target.with_name(f".{target.name}.tmp") for target in self._targets]
        self._parts: list[pa.Table] = []
        self._open = contextlib.ExitStack()
        self._schema: pa.Schema | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            with failures_name(self._targets[0].parent), self._open:
                if error_type is None:
                    self._flush()
            if error_type is None and self._schema is not None:
                for draft, target in zip(self._drafts, self._targets, strict=True):
                    _put_in_place(draft, target)
        finally:
            for draft in self._drafts:
                draft.unlink(missing_ok=True)

    def write(self, columns: Mapping[str, Any] | pa.Table) -> None:
        """Add rows, as an array or list for each column. Every part has the first one's columns."""
        part = columns if isinstance(columns, pa.Table) else pa.table(dict(columns))
        with failures_name(self._targets[0].parent):
            if self._schema is None:
                self._begin(part)
            self._parts.append(part.cast(self._schema))
            if sum(map(len, self._parts)) >= ROWS_PER_GROUP:
                self._flush()

    def _begin(self, first: pa.Table) -> None:
        self._schema = first.schema
        self._drafts[0].parent.mkdir(parents=True, exist_ok=True)
        self._parquet = self._open.enter_context(pyarrow.parquet.ParquetWriter(self._drafts[0], first.schema))
        file = self._open.enter_context(self._drafts[1].open("wb"))
        file.write(codecs.BOM_UTF8)  # or Excel garbles names outside ASCII
        self._csv = self._open.enter_context(pyarrow.csv.CSVWriter(file, _without_formulas(first[:0]).schema))

    def _flush(self) -> None:
        if self._parts:
            rows, self._parts = pa.concat_tables(self._parts), []
            self._parquet.write_table(rows)
            self._csv.write_table(_without_formulas(rows))


def _put_in_place(draft: Path, target: Path) -> None:
    """A spreadsheet that holds the old CSV open must not cost the run its report."""
    try:
        rename_patiently(draft, target)
    except PermissionError:
        if target.suffix != ".csv":
            raise
        logging.getLogger("kreeda").warning("kreeda: %s: is open elsewhere, and keeps its old rows", target)


def _without_formulas(table: pa.Table) -> pa.Table:
    return pa.table([_as_text(column) for column in table.columns], _as_text(pa.array(table.column_names)).to_pylist())


def _as_text(column: Any) -> Any:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.replace_substring_regex(column, FORMULA_START, r"'\1")
    return column
