"""Reads the lists on the Analyse page's forms that `web.examples` does not."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from fastapi import Depends, Form, UploadFile

from indexer.errors import UserError
from medsift.references.listed import listed_examples
from medsift.references.resolution import ResolvedEntry
from web.common import CurrentLibrary
from web.examples import ExampleFields, FormExamples, is_given, resolve_input

Text = Annotated[str, Form()]
_NO_BATCH = {"candidates": None, "query": None, "arrivals": None}


@dataclass
class BatchFields:
    options: dict[str, Any]  # for a `TriageRequest`. The form also sends the boxes that it hides
    notices: list[str] = field(default_factory=list)
    unmatched: list[ResolvedEntry] = field(default_factory=list)


def both_kinds(
    library: CurrentLibrary,
    examples: FormExamples,
    irrelevant_pasted: Text = "",
    irrelevant_file: UploadFile | None = None,
) -> ExampleFields:
    """The chosen examples, and any irrelevant ones that are listed apart."""
    if not is_given(irrelevant_pasted, irrelevant_file):
        return examples
    listed = listed_examples(resolve_input(library, irrelevant_pasted, irrelevant_file), "irrelevant")
    irrelevant = [*examples.options.get("irrelevant", ()), *listed.irrelevant]
    options = {**examples.options, "irrelevant": irrelevant}
    return replace(examples, options=options, notices=examples.notices + listed.notices)


def batch_fields(
    library: CurrentLibrary,
    batch: Text = "",
    query: Text = "",
    arrivals: Text = "",
    candidates_pasted: Text = "",
    candidates_file: UploadFile | None = None,
) -> BatchFields:
    if batch == "list":
        resolution = resolve_input(library, candidates_pasted, candidates_file)
        notices = [f"Candidates: {resolution.summary}."] if resolution.unmatched else []
        options = _NO_BATCH | {"candidates": resolution.pmids}
        return BatchFields(options, notices + resolution.notices, resolution.unmatched)
    if batch == "query":
        if not query.strip():
            raise UserError("Type the query whose hits are to be decided on.")
        return BatchFields(_NO_BATCH | {"query": query})
    return BatchFields(_NO_BATCH | {"arrivals": (arrivals or 7) if batch == "arrivals" else None})


BothKinds = Annotated[ExampleFields, Depends(both_kinds)]
Batch = Annotated[BatchFields, Depends(batch_fields)]
