"""PRISMA 2020's flow diagram: which boxes it has, and what they say."""

from indexer.errors import NotFoundError
from medsift.library import Library
from medsift.plurals import counted
from medsift.references.export import Download, file_stem
from medsift.tasks import task
from medsift.topics.log.offering import offered
from medsift.topics.reports.flow_diagram_layout import Box, Column, Included, Step, TextLine, lay_out
from medsift.topics.reports.prisma import (
    BY_QUERY,
    Prisma,
    reading_flow,
)
from medsift.topics.reports.requests import FlowDiagramRequest
from medsift.topics.sources.rounds import ShownRound, source_list

MOST_LINES = 40  # of sources or reasons, in one list
CREDIT = (
    "Adapted from: Page MJ, McKenzie JE, Bossuyt PM, Boutron I, Hoffmann TC, Mulrow CD, et al. "
    "The PRISMA 2020 statement: an updated guideline for reporting systematic reviews. "
    "BMJ 2021;372:n71. doi: 10.1136/bmj.n71. Licensed under CC BY 4.0."
)
BLIND_NOTE = "While the conflicts are shut, your own votes stand in for the decisions that are hidden."


@offered("GET /{topic}/flow-diagram")
@task(FlowDiagramRequest)
def flow_diagram(library: Library, request: FlowDiagramRequest) -> Download:
    """Draw a topic's PRISMA 2020 flow diagram, as SVG or PNG."""
    from medsift.topics.reports.flow_diagram_drawing import (
        as_png,  # Pillow is slow to import
        as_svg,  # Pillow is slow to import
    )

    with reading_flow(library, request) as (view, flow):
        topic, searched = view.topic, source_list(view).rounds
    number = len(flow.rounds) if request.round in (None, "all") else int(request.round)
    if not 1 <= number <= len(flow.rounds):
        raise NotFoundError(
            f"The review has {counted(len(flow.rounds), 'round')} with sources, and no round {number}."
        )
    before = 0 if request.round == "all" else number - 1
    whole, previous = flow.counts(flow.up_to(number)), flow.counts(flow.up_to(before))
    routes = [flow.counts(route) for route in zip(*flow.rounds[before:number], strict=True)]
    columns = [
        Column(
            f"Identification of {'new ' * bool(before)}studies via {way}", _steps(route, route is routes[0])
        )
        for way, route in zip(("databases and registers", "other methods"), routes, strict=True)
        if route.identified or (route is routes[0] and not routes[1].identified)
    ]
    notes = _notes(previous, searched[before:number]) + [BLIND_NOTE] * topic.settings.shuts("full_text")
    title = f"PRISMA 2020 flow diagram: {topic.name}"
    figure = lay_out(title, columns, _included(whole, previous if before else None), [*notes, CREDIT])
    is_svg = request.format == "svg"
    return Download(
        filename=f"{file_stem(topic.name)}-prisma.{request.format}",
        media_type="image/svg+xml" if is_svg else "image/png",
        chunks=iter([as_svg(figure) if is_svg else as_png(figure)]),
    )


def _steps(route: Prisma, is_searched: bool) -> list[Step]:
    """What the template has no box for, such as unfinished work, shows only while there is some."""
    removed = [
        TextLine("Records removed before screening:"),
        TextLine("Duplicate records removed", route.duplicates_removed, indent=1),
        *_if_any("Records not screened", route.not_screened, indent=1),
        *_if_any("Records removed for other reasons", route.unmatched_removed, indent=1),
    ]
    excluded = _listed("Records excluded", route.excluded, route.reasons)
    steps = [
        Step(_identified(route, is_searched), removed),
        Step(
            [TextLine("Records screened", route.screened)],
            excluded + _if_any("Records awaiting a decision", route.undecided + route.seen_only),
        ),
    ]
    if full := route.full_text:
        steps += [
            Step(
                [TextLine("Reports sought for retrieval", full.sought)],
                [
                    TextLine("Reports not retrieved", full.not_retrieved),
                    *_if_any("Reports not yet assessed", full.not_assessed),
                ],
            ),
            Step(
                [TextLine("Reports assessed for eligibility", full.assessed)],
                _listed("Reports excluded", full.excluded, full.reasons)
                + _if_any("Reports awaiting a decision", full.undecided),
            ),
        ]
    return steps


def _identified(route: Prisma, is_searched: bool) -> Box:
    named = {
        "PubMed, by the topic's query" if n == BY_QUERY else n: k
        for n, k in route.identified_by_source.items()
    }
    if not is_searched:
        return _listed("Records identified", route.identified, named, " from:")
    box = [TextLine("Records identified", route.identified, ending=" from:")]
    for kind, are_registers in (("Databases", False), ("Registers", True)):
        parts = {name: count for name, count in named.items() if (name in route.registers) == are_registers}
        box += _listed(kind, sum(parts.values()), parts, indent=1)
    return box


def _included(whole: Prisma, previous: Prisma | None) -> Included:
    """A new report of an earlier study is a new report, but no new study, so that the totals add up."""
    lead = [] if whole.full_text else [TextLine("By title and abstract:")]
    if previous is None:
        studies = TextLine("Studies included in review", whole.studies)
        return Included([*lead, studies, TextLine("Reports of included studies", whole.reports)])
    return Included(
        new=[
            *lead,
            TextLine("New studies included in review", whole.studies - previous.studies),
            TextLine("Reports of new included studies", whole.reports - previous.reports),
        ],
        previous=[
            TextLine("Studies included in previous version of review", previous.studies),
            TextLine("Reports of studies included in previous version of review", previous.reports),
        ],
        total=[
            TextLine("Total studies included in review", whole.studies),
            TextLine("Reports of total included studies", whole.reports),
        ],
    )


def _notes(previous: Prisma, rounds: list[ShownRound]) -> list[str]:
    days = sorted(
        {time[:10] for each in rounds for time in (each.first_searched, each.last_searched) if time}
    )
    notes = [
        f"Sources were added {'on' if len(days) == 1 else f'from {days[0]} to'} {day}." for day in days[-1:]
    ]
    full = previous.full_text
    waiting = previous.undecided + (full.not_assessed + full.undecided if full else 0)
    if previous.not_screened or waiting:
        notes.append(
            f"Earlier rounds have {previous.not_screened:,} records not screened, and {waiting:,} undecided."
        )
    return notes


def _listed(heading: str, total: int, parts: dict[str, int], lead: str = ":", indent: int = 0) -> Box:
    """The parts past `MOST_LINES` are summed."""
    lines = [TextLine(name, count, indent + 1) for name, count in parts.items()]
    if len(rest := list(parts.values())[MOST_LINES:]) > 1:
        lines[MOST_LINES:] = [TextLine(f"{len(rest):,} others", sum(rest), indent + 1)]
    return [TextLine(heading, total, indent, lead if parts else ""), *lines]


def _if_any(text: str, count: int, indent: int = 0) -> Box:
    return [TextLine(text, count, indent)] if count else []
