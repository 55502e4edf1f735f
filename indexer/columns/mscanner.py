"""MScanner's feature stream. Few people use that model, so a folder gets it only once someone does."""

from collections.abc import Sequence

from indexer.bulk_features import feature_rows
from indexer.columns.column import Arrays, Column
from indexer.features import Stream
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.feature_rows import join_rows
from indexer.stores.record_store import Rows
from indexer.stores.stream import FeatureRows, StreamSegment
from indexer.stores.stream_build import build_stream, merge_streams


class MScannerStream(Column[FeatureRows, StreamSegment]):
    def extract(self, records: Sequence[Record]) -> FeatureRows:
        return feature_rows(records, Stream.MSCANNER)

    def lay_out(self, extracts: Sequence[FeatureRows], pmids: Pmids) -> Arrays:
        return build_stream(Stream.MSCANNER, join_rows(extracts))._asdict()

    def open(self, arrays: Arrays) -> StreamSegment:
        return StreamSegment(**arrays)

    def merge(self, parts: Sequence[tuple[StreamSegment, Rows]], pmids: Pmids) -> Arrays:
        return merge_streams(Stream.MSCANNER, parts)._asdict()


MSCANNER = MScannerStream("mscanner", 1)
