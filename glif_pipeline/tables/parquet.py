"""Parquet, whose encodings can hold any amount of data in a few bytes, so each column is read under a budget."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from glif_pipeline.tables.cells import without_blank_rows
from glif_pipeline.tables.headers import Wanted
from glif_pipeline.tables.limits import MAX_BYTES, Budget, check_shape


def read_parquet(data: bytes, wanted: Wanted, path: Path) -> Iterator[pd.DataFrame]:
    file, budget = pq.ParquetFile(pa.BufferReader(data)), Budget(path)
    header = file.schema_arrow.names
    check_shape(path, file.metadata.num_rows, len(header))
    positions = wanted.locate(header, str(path))
    table = pa.table({header[i]: _column(file, header[i], budget) for i in positions.values()})
    # A row is blank only if the columns that were not asked for are too; they are rarely needed to tell.
    for name in header:
        if name not in table.column_names and len(without_blank_rows(table)) < len(table):
            table = table.append_column(name, _column(file, name, budget))
    table = without_blank_rows(table)
    yield pd.DataFrame({name: _series(table[header[i]]) for name, i in positions.items()})


def _column(file: pq.ParquetFile, name: str, budget: Budget) -> pa.ChunkedArray:
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    leaves = [i for i, leaf in enumerate(file.schema) if f"{leaf.path}.".startswith(f"{name}.")]
    chunks = [group.column(i) for group in groups for i in leaves]
    Budget(budget.path).spend(sum(chunk.total_uncompressed_size + 4 * chunk.num_values for chunk in chunks))
    # Each row may repeat a text as long as its whole chunk, so large chunks are read in small steps.
    longest = max([chunk.total_uncompressed_size for chunk in chunks if "BYTE" in chunk.physical_type], default=1)
    kind, parts = file.schema_arrow.field(name).type, []
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    for batch in file.iter_batches(min(max(MAX_BYTES // 4 // longest, 16), 2**16), columns=[name], use_threads=False):
        parts.append(batch[name].cast(kind))
        budget.spend(parts[-1].nbytes)
    return pa.chunked_array(parts, kind)


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        return pd.Series(column.to_pylist(), dtype=object)
    return column.to_pandas(integer_object_nulls=True)
