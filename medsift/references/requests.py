"""The options of reading references, wherever they are asked for."""

from pydantic import Field, SkipValidation

from medsift.tasks import Request

PASTED = "the pasted text"


class ResolveOptions(Request):
    """What goes beside the file."""

    label_column: str | None = Field(
        default=None, description="A table's column of judgements, if its heading does not tell."
    )


class ResolveRequest(ResolveOptions):
    references: SkipValidation[bytes | str] = Field(
        kw_only=False, description="A file's bytes, or pasted text."
    )
    name: str = Field(default=PASTED, kw_only=False, description="What messages call the file.")
