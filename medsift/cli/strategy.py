"""strategy: write one, or check one."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from pydantic import Field

from indexer.errors import UserError
from indexer.query.limits import MAX_CHARACTERS
from indexer.query.messages import excerpt
from medsift.cli.common import Format, OutputFormat, check_outputs, emit, say
from medsift.cli.requests import command
from medsift.files import decode_text, read_file, save
from medsift.library import Library
from medsift.searching.search import search_pmids
from medsift.strategy.requests import (
    CheckOptions,
    CheckStrategyRequest,
    SearchRecordRequest,
    WriteStrategyRequest,
)
from medsift.tasks import Request

if TYPE_CHECKING:
    from medsift.strategy.check import CheckAnswer, MissedRecord, Suggestion
    from medsift.strategy.write import StrategyAnswer

app = typer.Typer()

_TOO_LONG = "It is too long for a link. Paste it, as one line, into PubMed's search box."


R = TypeVar("R", bound=Request)


class WriteOrCheck(CheckOptions, WriteStrategyRequest):
    query: str | None = Field(default=None, description="Check this strategy; - reads standard input.")

    def narrowed(self, model: type[R], **changes: object) -> R:
        return model.model_validate({k: v for k, v in self if k in model.model_fields} | changes)


@command(app, "strategy")
def strategy_command(
    library: Library,
    request: WriteOrCheck,
    context: typer.Context,
    query_file: Annotated[Path | None, typer.Option(help="Check the strategy in this text file.")] = None,
    accept: Annotated[
        int | None, typer.Option(metavar="N", help="Make the check's Nth edit, then check again.")
    ] = None,
    save_to: Annotated[Path | None, typer.Option("--save", help="Save the strategy as text.")] = None,
    record: Annotated[Path | None, typer.Option(help="Save a search record (PRISMA-S) as text.")] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Write a PubMed strategy from a question or examples, or check what one misses."""
    from medsift.strategy.record import record_text, search_record
    from medsift.strategy.write import write_strategy

    lists = [Path(name) for option in ("examples", "irrelevant") if (name := context.params[option])]
    check_outputs([record, save_to], [*lists])
    check_outputs([record], [query_file])
    if request.query is not None and query_file:
        raise UserError("Give either --query or --query-file.")
    source = query_file or (Path("-") if request.query == "-" else None)
    if source == Path("-") and source in lists:
        raise UserError("Standard input can hold the strategy or the examples, but not both.")
    text = _read_strategy(source) if source else request.query
    _refuse_unused_options(request.model_fields_set | ({"accept"} if accept is not None else set()), text)

    answer: StrategyAnswer | CheckAnswer
    if text is None:
        answer = write_strategy.run(library, request.narrowed(WriteStrategyRequest))
        lines, notices = _written(answer), answer.notices
    else:
        answer = _check(library, request.narrowed(CheckStrategyRequest, query=text), accept)
        lines, notices = _checked(answer), [*(each.message for each in answer.query_notices), *answer.notices]
    for message in notices if output is not OutputFormat.JSON else ():
        say(message)
    if record:
        recorded = search_record.run(library, request.narrowed(SearchRecordRequest, query=answer.query))
        save([record_text(recorded).encode()], record)
    if save_to:
        save([f"{answer.query.rstrip()}\n".encode()], save_to)
    emit(answer, output, lambda: lines, lambda: search_pmids(library, answer.query, limit=None).pmids)


def _read_strategy(path: Path) -> str:
    return "\n".join(decode_text(read_file(path, 4 * MAX_CHARACTERS + 3)).splitlines())


def _refuse_unused_options(given: set[str], strategy: str | None) -> None:
    for_writing = WriteStrategyRequest.model_fields.keys() - CheckStrategyRequest.model_fields.keys()
    if strategy is None and "syntax" in given:
        raise UserError("--syntax is for checking a strategy: give one with --query or --query-file.")
    if strategy is None and "accept" in given:
        raise UserError("--accept edits a strategy: give one with --query or --query-file.")
    if strategy is not None and (unused := given & for_writing):
        raise UserError(f"--{min(unused)} is for writing a strategy, not for checking one.")


def _check(library: Library, request: CheckStrategyRequest, accept: int | None) -> "CheckAnswer":
    from medsift.strategy.check import accepted, check_strategy

    answer = check_strategy.run(library, request)
    if accept is None:
        return answer
    edit = accepted(answer, accept)
    say(f"Accepted: {_edit(edit)}.")
    return check_strategy.run(library, request.model_copy(update={"query": edit.query}))


def _written(answer: "StrategyAnswer") -> Iterator[str]:
    chosen = next(version for version in answer.versions if version.width == answer.width)
    yield "Concepts (change them with --concept)"
    for each in answer.concepts:
        yield f"  {'on ' if each.searched else 'off'} {each.role}: {each.text}. {each.reason}".rstrip()
    yield ""
    for number, block in enumerate(chosen.blocks, 1):
        found = f", {block.examples_found:,} of {answer.examples:,} examples" if answer.examples else ""
        yield f"#{number} {block.name}: {block.count:,} hits{found}"
        yield f"   {block.query}"
    yield from ("", f"The {answer.width} strategy:", answer.query, "", chosen.pubmed_url or _TOO_LONG, "")
    yield f"{'Version':<9}{'Hits':>11}{'In PubMed':>12}{'Examples':>10}  Concepts"
    for version in answer.versions:
        concepts = " AND ".join(block.name for block in version.blocks)
        projected = f"~{version.projected:,}" if version.projected else ""
        counts = f"{version.count:>11,}{projected:>12}{version.examples_found:>10,}"
        yield f"{version.width:<9}{counts}  {concepts}"
    if not answer.examples:
        yield from ("", "The likeliest records. Give the relevant ones as --examples, to test the strategy.")
        yield from (f"{record.pmid:>9}  {excerpt(record.title, 100)}" for record in answer.likeliest)
    if held := chosen.held_out:
        yield ""
        yield (
            f"The {answer.width} one finds {held.found:,} of the {held.examples:,} examples set aside: "
            f"a recall of {held.recall:.0%} (95% interval {held.low:.0%} to {held.high:.0%})."
        )


def _checked(answer: "CheckAnswer") -> Iterator[str]:
    def row(count: int, found: int, text: str) -> str:
        return f"{count:>11,}{f'{found:,}' if answer.examples else '':>10}  {text}"

    yield f"{'Hits':>11}{'Examples' if answer.examples else '':>10}"
    for line in answer.lines:
        yield row(line.count, line.examples_found, f"#{line.number} {excerpt(line.text, 100)}")
        for clause in line.clauses:
            yield row(
                clause.count, clause.examples_found, "  " * (clause.depth + 2) + excerpt(clause.text, 80)
            )
    if answer.examples:
        yield ""
        yield (
            f"It finds {answer.examples_found:,} of {answer.examples:,} examples and "
            f"{answer.likely_found:,} of {answer.likely:,} likely records, in {answer.count:,} hits."
        )
    yield from (
        ("", "Concepts that could be one more block (name them with --concept)")
        if answer.other_concepts
        else ()
    )
    yield from (
        f"     {each.name}: it would then find {each.examples_found:,} examples"
        for each in answer.other_concepts
    )
    yield from _missed("Missed examples", answer.missed_examples)
    yield from _missed("Likely records that it misses, best first", answer.missed_likely)
    yield from _edits("Terms that would bring them in (--accept N)", answer.suggestions)
    yield from _edits("Terms that bring many hits and nothing likely (--accept N)", answer.noise)
    yield from ("", "The strategy:", *answer.query.strip().splitlines(), "")
    yield from [answer.pubmed_url] if answer.pubmed_url else [_TOO_LONG, answer.one_line]


def _missed(title: str, records: list["MissedRecord"]) -> Iterator[str]:
    yield from ("", title) if records else ()
    for record in records:
        yield f"{record.pmid:>9}  {excerpt(record.title, 100)}"
        yield from (f"{'':>13}{drop}" for drop in record.dropped_by)


def _edits(title: str, edits: list["Suggestion"]) -> Iterator[str]:
    yield from ("", title) if edits else ()
    for edit in edits:
        gains = f"examples {edit.examples:+,}, likely {edit.likely:+,}, " if edit.action == "add" else ""
        yield f"{edit.number:>3}. {_edit(edit)}: {gains}hits {edit.extra_hits:+,}"
        yield from [f"     {edit.reason}"] if edit.action == "add" else ()


def _edit(edit: "Suggestion") -> str:
    return f"{edit.action} {edit.clause} {'to' if edit.action == 'add' else 'from'} #{edit.line}"
