"""PRISMA 2020's flow diagram: which boxes it has, and what they say."""

from collections import Counter
from dataclasses import dataclass

from indexer.pmids import Pmids, is_member
from medsift.library import Library
from medsift.references.export import Download, file_stem
from medsift.tasks import task
from medsift.topics.log.access import reading_topic
from medsift.topics.log.offering import offered
from medsift.topics.reports.flow_diagram_layout import Box, Column, Step, TextLine, lay_out
from medsift.topics.reports.prisma import (
    BY_QUERY,
    OTHERWISE,
    FullTextCounts,
    full_text_counts,
    prisma_counts,
    tally,
)
from medsift.topics.reports.requests import FlowDiagramRequest
from medsift.topics.screening import scope
from medsift.topics.screening.scope import NO_IDS, united
from medsift.topics.store import judgements, sources
from medsift.topics.store.judgements import UNDECIDED
from medsift.topics.store.view import View

CREDIT = (
    "Adapted from: Page MJ, McKenzie JE, Bossuyt PM, Boutron I, Hoffmann TC, Mulrow CD, et al. "
    "The PRISMA 2020 statement: an updated guideline for reporting systematic reviews. "
    "BMJ 2021;372:n71. doi: 10.1136/bmj.n71. Licensed under CC BY 4.0."
)
BLIND_NOTE = "The screeners are still blind, so the hidden stages count only your own votes."


@dataclass(kw_only=True)
class Route:
    """The counts of one column."""

    sources: dict[str, int]
    duplicates: int
    unusable: int
    not_screened: int
    screened: int
    excluded: int
    reasons: dict[str, int]
    undecided: int
    relevant: int
    full_text: FullTextCounts | None


@offered("GET /{topic}/flow-diagram")
@task(FlowDiagramRequest)
def flow_diagram(library: Library, request: FlowDiagramRequest) -> Download:
    """Draw a topic's PRISMA 2020 flow diagram, as SVG or PNG."""
    from medsift.topics.reports.flow_diagram_drawing import (
        as_png,  # Pillow is slow to import
        as_svg,  # Pillow is slow to import
    )

    with reading_topic(library, request.topic, request.by) as view:
        topic = view.topic
    hits = scope.query_hits(library.snapshot(), topic)  # may be slow, and must not keep writers waiting
    with reading_topic(library, topic.id, request.by) as view:
        routes = count_routes(view, scope.holdings_of(library.snapshot(), view), hits)
    columns = [
        Column(f"Identification of studies via {way}", _steps(route))
        for way, route in zip(("databases and registers", "other methods"), routes, strict=True)
        if route.sources or (route is routes[0] and not routes[1].sources)
    ]
    notes = [BLIND_NOTE] * view.is_blind + [CREDIT]
    figure = lay_out(f"PRISMA 2020 flow diagram: {topic.name}", columns, _included(routes), notes)
    is_svg = request.format == "svg"
    return Download(
        filename=f"{file_stem(topic.name)}-prisma.{request.format}",
        media_type="image/svg+xml" if is_svg else "image/png",
        chunks=iter([as_svg(figure) if is_svg else as_png(figure)]),
    )


def count_routes(view: View, holdings: scope.Holdings, hits: Pmids | None) -> tuple[Route, Route]:
    """By databases, and by other methods. A paper that both found belongs to the databases."""
    whole, counted = prisma_counts(view, holdings, hits), sources.counted(view)
    chased = [added for added in counted if added.source.kind == "citations"]
    searched = [added for added in counted if added.source.kind != "citations"]
    hits = NO_IDS if hits is None else hits
    copies = holdings.merged.papers_of(holdings.merged_pmids[is_member(holdings.merged_pmids, hits)])
    judged = judgements.judged(view)
    screened = united(judged.all, judgements.labelled(view, "abstract", *UNDECIDED))
    others = united(sources.papers(view, chased), screened)
    others = others[~is_member(others, united(sources.papers(view, searched), copies))]
    others = others[~is_member(others, hits)]

    other_sources: Counter[str] = Counter()
    for added in chased:
        other_sources[added.source.name] += added.source.entries
    other_sources += Counter({OTHERWISE: int((~is_member(others, sources.papers(view, chased))).sum())})
    first_sources = Counter(whole.identified_by_source) - other_sources
    other_duplicates = other_sources.total() - len(others)
    other_unscreened = int((~is_member(others, screened)).sum())
    reasons = judgements.exclusion_reasons(view, "abstract")

    def route(is_other: bool, named: Counter[str], duplicates: int, unusable: int, waiting: int) -> Route:
        read, relevant, excluded = (
            ids[is_member(ids, others) == is_other] for ids in (screened, judged.relevant, judged.irrelevant)
        )
        return Route(
            sources={"PubMed, by the topic's query" if n == BY_QUERY else n: k for n, k in named.items()},
            duplicates=duplicates,
            unusable=unusable,
            not_screened=waiting,
            screened=len(read),
            excluded=len(excluded),
            reasons=tally([reason for paper in excluded.tolist() for reason in reasons.get(paper, ())]),
            undecided=len(read) - len(relevant) - len(excluded),
            relevant=len(relevant),
            full_text=full_text_counts(view, relevant) if whole.full_text else None,
        )

    return (
        route(
            False,
            first_sources,
            whole.duplicates_removed - other_duplicates,
            whole.unmatched_removed,
            whole.not_screened - other_unscreened,
        ),
        route(True, other_sources, other_duplicates, 0, other_unscreened),
    )


def _steps(route: Route) -> list[Step]:
    """What the template has no box for, such as unfinished work, shows only while there is some."""
    removed = [
        TextLine("Records removed before screening:"),
        TextLine("Duplicate records removed", route.duplicates, indented=True),
        *_if_any("Records not screened", route.not_screened, indented=True),
        *_if_any("Records removed for other reasons", route.unusable, indented=True),
    ]
    excluded = _listed("Records excluded", route.excluded, route.reasons)
    steps = [
        Step(_listed("Records identified", sum(route.sources.values()), route.sources, " from:"), removed),
        Step(
            [TextLine("Records screened", route.screened)],
            excluded + _if_any("Records awaiting a decision", route.undecided),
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


def _included(routes: tuple[Route, Route]) -> Box:
    if stages := [route.full_text for route in routes if route.full_text]:
        return [TextLine("Reports of studies included in review", sum(each.included for each in stages))]
    return [TextLine("Records included by title and abstract", sum(route.relevant for route in routes))]


def _listed(heading: str, total: int, parts: dict[str, int], lead: str = ":") -> Box:
    first = TextLine(heading, total, ending=lead if parts else "")
    return [first, *(TextLine(name, count, indented=True) for name, count in parts.items())]


def _if_any(text: str, count: int, indented: bool = False) -> Box:
    return [TextLine(text, count, indented=indented)] if count else []
