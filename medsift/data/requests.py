"""The options of the tasks that get records and look after them.

No request names a host. `update`'s mirror and `fetch`'s E-utilities are keywords of the Python functions and
options of the commands, so that a caller of the API can never aim the server elsewhere.
"""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from indexer.errors import UserError
from indexer.pmids import pmid_array, pmid_set
from indexer.query import parse
from medsift.tasks import PmidList, Request

MAX_FETCHED = 500_000  # a quarter of an hour of requests at best; beyond it the bulk files serve better
MAX_QUERY_CHARACTERS = 100_000


def _file_count(given: object) -> object:
    text = str(given).strip().lower()
    if given is None or text == "all":
        return given and text
    if not text.isdecimal() or len(text) > 9 or not int(text):
        raise ValueError("it should be a number of files, 1 or more, or 'all'")
    return int(text)


def _checked_scope(scope: str | None) -> str | None:
    if scope is None:
        return None
    if (scope := scope.strip().replace("\r\n", "\n")).lower() in ("", "all", "all[sb]"):
        return ""
    parse(scope)
    return scope


class UpdateRequest(Request):
    latest: Annotated[int | Literal["all"] | None, BeforeValidator(_file_count)] = Field(
        default=None, description="Take only this many of the newest baseline files, or `all`. Remembered."
    )
    scope: Annotated[str | None, AfterValidator(_checked_scope)] = Field(
        default=None, description="Keep only the records that match this query, or `all`. Remembered."
    )
    allow_gaps: bool = Field(default=False, description="Go on although a daily update file is missing.")
    allow_fewer: bool = Field(
        default=False, description="Let a new scope or baseline replace the records with under half as many."
    )


class FetchRequest(Request):
    pmids: Annotated[list[int], BeforeValidator(lambda pmids: pmid_array(pmids).tolist())] = Field(
        default=[], kw_only=False, description="The records to fetch."
    )
    examples: PmidList = Field(default=(), description="Examples whose records to fetch.")
    topic: str | int | None = Field(default=None, description="A topic, or `tray`, whose records to fetch.")
    query: Annotated[str | None, AfterValidator(lambda query: query and query.strip())] = Field(
        default=None, description="Fetch all that PubMed finds for this search."
    )

    @model_validator(mode="after")
    def _names_records_in_one_way(self) -> Self:
        listed = len(pmid_set([*self.pmids, *self.examples]))
        if bool(listed or self.topic not in (None, "")) == bool(self.query):
            raise UserError("Give either PMIDs or a topic, or else a PubMed search to fetch.")
        if len(self.query or "") > MAX_QUERY_CHARACTERS:
            raise UserError(f"The search is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters.")
        check_fetch_count(listed)
        return self


def check_fetch_count(count: int) -> None:
    if count > MAX_FETCHED:
        raise UserError(
            f"{count:,} records are past the limit of {MAX_FETCHED:,} for one fetch. "
            "Ask for fewer, or get the subject with `medsift update --scope`."
        )


class IndexRequest(Request):
    paths: list[Path] = Field(kw_only=False, description="NLM's .xml.gz or .xml files, or folders of them.")


class LoadMeshRequest(Request):
    paths: list[Path] = Field(
        default=[],
        kw_only=False,
        description="NLM's descriptor, qualifier and supplementary files, or their folder.",
    )


class LoadGenesRequest(Request):
    path: Path | None = Field(
        default=None, kw_only=False, description="HGNC's complete set, hgnc_complete_set.txt, gzipped or not."
    )
    download: bool = Field(default=False, description="Get it from HGNC.")


class NightlyRequest(Request):
    update: bool | None = Field(default=None, description="Bring the records up to date each night.")
    back_up: bool | None = Field(default=None, description="Back up the topics each night.")
    hour: int | None = Field(
        default=None, ge=0, le=23, description="The hour to start, by the server's clock."
    )


class RestoreRequest(Request):
    backup: Path | None = Field(default=None, kw_only=False, description="The backup's file.")
    from_other_folder: bool = Field(
        default=False, description="Replace the topics although the backup is of another data folder."
    )


class FolderRequest(Request):
    """For a task on the whole data folder, which has no options."""
