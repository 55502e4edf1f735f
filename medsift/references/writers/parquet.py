"""Parquet, with the columns of JSON Lines. It is made from those lines, one group of rows at a time."""

import io
from collections.abc import Iterator
from dataclasses import is_dataclass
from itertools import islice
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import pyarrow
import pyarrow.json
import pyarrow.parquet

from indexer.threads import one_ahead
from medsift.references.entry import ExportEntry
from medsift.references.particulars import Particulars

_CHUNKS_IN_A_GROUP = 8
_SCALARS = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
_ENTITY = {"id": str, "name": str, "hgnc": str}
_COLUMNS: dict[str, Any] = {
    **{"pmid": int, "rank": int, "score": float, "judgement": str, "note": str, "tags": list[str]},
    **{"title": str, "authors": list[str], "journal": str, "year": int},
    **dict.fromkeys(("volume", "issue", "pages", "doi", "pmcid"), str),
    **{"retracted": bool, "abstract": str},
    **dict.fromkeys(("mesh", "keywords", "publication_types", "languages"), list[str]),
    **dict.fromkeys(("substances", "grants", "data_banks"), list[str]),
    **dict.fromkeys(ExportEntry(0).review, str),
    **dict.fromkeys(("votes", "sources"), list[str]),
    **dict.fromkeys(ExportEntry(0).named, list[_ENTITY]),  # type: ignore[valid-type]
    "cited_by": int,
    **get_type_hints(Particulars),
}


class _Outlet(io.RawIOBase):
    """A file whose content is taken away as it is written."""

    def __init__(self) -> None:
        self.written: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.written.append(bytes(data))
        return len(data)

    def taken(self) -> bytes:
        data, self.written = b"".join(self.written), []
        return data


def from_json_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    schema, outlet = pyarrow.schema(_arrow_type(_COLUMNS)), _Outlet()
    options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
    with pyarrow.parquet.ParquetWriter(outlet, schema, compression="zstd") as writer:

        def add_group(lines: bytes) -> bytes:
            whole = pyarrow.json.ReadOptions(
                use_threads=False, block_size=len(lines) + 1
            )  # no line may span blocks
            writer.write_table(pyarrow.json.read_json(pyarrow.BufferReader(lines), whole, options))
            return outlet.taken()

        yield from one_ahead(add_group, iter(lambda: b"".join(islice(chunks, _CHUNKS_IN_A_GROUP)), b""))
    yield outlet.taken()


def _arrow_type(hint: Any) -> pyarrow.DataType:
    if isinstance(hint, UnionType):  # any value may be null
        return _arrow_type(get_args(hint)[0])
    if get_origin(hint) is list:
        return pyarrow.list_(_arrow_type(get_args(hint)[0]))
    if is_dataclass(hint) or isinstance(hint, dict):
        fields = hint if isinstance(hint, dict) else get_type_hints(hint)
        return pyarrow.struct({name: _arrow_type(each) for name, each in fields.items()})
    return _SCALARS[hint]
