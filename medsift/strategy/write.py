"""Write a PubMed strategy from a question, from examples, or from both."""

import re
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, lowest_hashes
from indexer.query import to_text
from indexer.query.tree import terms
from medsift.examples import gather_examples
from medsift.library import Library
from medsift.references.pubmed_links import query_url
from medsift.strategy.blocks import StrategyBlock, described, drafter_for, found_by
from medsift.strategy.requests import MAX_EXAMPLES, WriteStrategyRequest
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task
from ranker.evaluation.measures import wilson_interval
from ranker.strategy.corpus import Corpus
from ranker.strategy.drafting import Draft, Drafter, Placed, Width, tree_of
from ranker.strategy.likely import answering_records
from ranker.strategy.lines import numbered_text

LEAST_FOR_HOLDING_OUT = 30  # examples, of which a third are then set aside
_FEW_EXAMPLES = 8
_POOR_RECALL = 0.75
_LIKELIEST_SHOWN = 20


@dataclass(kw_only=True)
class HeldOutRecall:
    """What this very strategy finds of the examples that had no part in writing it."""

    found: int
    examples: int
    recall: float
    low: float  # the 95% interval
    high: float


@dataclass(kw_only=True)
class Version:
    width: str
    query: str  # one line, as PubMed takes it
    numbered: str  # the same, with a line for each block
    count: int
    projected: int | None  # its hits in all of PubMed, if the index is a sample of it
    terms: int
    examples_found: int  # it was written from these, so they say little about recall
    missed: list[int]
    held_out: HeldOutRecall | None  # None with too few examples
    blocks: list[StrategyBlock]
    pubmed_url: str | None  # None if the query is too long for a link
    same_as: str | None  # the balanced version, where no other could be made


@dataclass(kw_only=True)
class ReadConcept:
    """To change one, give them all back as `concepts`."""

    text: str
    role: str
    use: bool | None  # the user's own choice
    searched: bool  # in the balanced version
    block: str  # the name under which it is, or would be, searched for
    reason: str  # why it is left out, or how it was changed


@dataclass(kw_only=True)
class StrategyAnswer:
    query: str  # of the version that was asked for
    width: str
    count: int
    examples: int
    versions: list[Version]  # narrow, balanced, broad; each finds all that the one before finds
    concepts: list[ReadConcept]
    likeliest: list[RecordSummary]  # for a question with few examples: the records to choose more from
    missing: list[int]
    notices: list[str]


@task(WriteStrategyRequest)
def write_strategy(library: Library, request: WriteStrategyRequest) -> StrategyAnswer:
    """Write a narrow, a balanced and a broad strategy from a question, from examples, or from both."""
    corpus = Corpus(library.require_records())
    is_asked = bool(request.question.strip() or request.concepts)
    if not (is_asked or request.has_examples):
        raise UserError("Give the review's question, or at least one relevant example.")
    known = gather_examples(library, request, fewest=int(not is_asked), most=MAX_EXAMPLES)
    examples = known.relevant
    held_out = (
        lowest_hashes(examples, len(examples) // 3, 1)
        if len(examples) >= LEAST_FOR_HOLDING_OUT
        else examples[:0]
    )
    drafter = drafter_for(corpus, request, examples[~is_member(examples, held_out)], known.irrelevant)
    if not (drafts := drafter.drafts()):
        raise UserError(_why_nothing(drafter))
    corpus.counts(
        [tree_of(part) for draft in drafts.values() for part in (draft, *zip(draft))]
    )  # side by side
    versions = {width: _version(corpus, drafts, width, examples, held_out) for width in Width}
    balanced, wanted = versions[Width.BALANCED], versions[Width(request.width)]
    is_shown = is_asked and (len(examples) <= _LIKELIEST_SHOWN or not drafter.examples_fit)
    likeliest = answering_records(corpus.snapshot, drafter.subject)[: _LIKELIEST_SHOWN * is_shown]
    return StrategyAnswer(
        query=wanted.query,
        width=wanted.width,
        count=wanted.count,
        examples=len(examples),
        versions=list(versions.values()),
        concepts=list(map(_read_concept, drafter.placed)),
        likeliest=list(map(summarise, corpus.snapshot.records(likeliest))),
        missing=known.missing.tolist(),
        notices=[*known.notices, *_caveats(drafter, balanced, examples), *_mesh_caveats(corpus, balanced)],
    )


def _version(
    corpus: Corpus, drafts: dict[Width, Draft], width: Width, examples: Pmids, held_out: Pmids
) -> Version:
    draft, tree = drafts[width], tree_of(drafts[width])
    found = found_by(corpus, tree, examples)
    is_copy = width is not Width.BALANCED and tree == tree_of(drafts[Width.BALANCED])
    return Version(
        width=width.value,
        query=to_text(tree),
        numbered=numbered_text(tree),
        count=corpus.count(tree),
        projected=corpus.projected(tree),
        terms=sum(len(terms(block.tree)) for block in draft),
        examples_found=len(found),
        missed=examples[~is_member(examples, found)].tolist(),
        held_out=_held_out(int(is_member(held_out, found).sum()), len(held_out)) if len(held_out) else None,
        blocks=[described(corpus, block.tree, block, examples) for block in draft],
        pubmed_url=query_url(to_text(tree)),
        same_as=Width.BALANCED.value if is_copy else None,
    )


def _held_out(found: int, examples: int) -> HeldOutRecall:
    low, high = wilson_interval(found / examples, examples)
    return HeldOutRecall(found=found, examples=examples, recall=found / examples, low=low, high=high)


def _read_concept(placed: Placed) -> ReadConcept:
    concept, name = placed.concept, placed.block.name if placed.block else ""
    said = {"text": concept.text, "role": concept.role.value, "block": name, "reason": placed.reason}
    return ReadConcept(**said, use=concept.use, searched=placed.is_searched)


def _why_nothing(drafter: Drafter) -> str:
    if drafter.is_proposed:
        return "The examples' titles name no subject in common. Give the question, or more examples."
    if any(each.concept.use is False for each in drafter.placed):
        return "There is nothing to search for. Switch at least one concept on."
    return "The question names nothing to search for. Name a condition or an intervention, in English."


def _caveats(drafter: Drafter, balanced: Version, examples: Pmids) -> list[str]:
    notices = ["The question names no concept, so the examples chose them."] * bool(
        drafter.is_proposed and drafter.subject
    )
    if drafter.is_proposed and len(examples) < _FEW_EXAMPLES:
        notices.append(
            "With so few examples, a shared concept may be chance. Ten or more give a sounder strategy."
        )
    elif not drafter.examples_fit:
        notices.append("The examples seem to be on another subject than the question, so they had no say.")
    elif balanced.examples_found < _POOR_RECALL * len(examples):
        notices.append(
            "The balanced version misses many of the examples: it finds "
            f"{balanced.examples_found:,} of {len(examples):,}. Drop or broaden the block that "
            "misses them. If they are about several topics, write a strategy for each."
        )
    if len(balanced.blocks) == 1:
        notices.append(
            "The balanced version has one concept, so it may have very many hits in PubMed. "
            "Name a second, or switch one on."
        )
    return notices


def _mesh_caveats(corpus: Corpus, balanced: Version) -> list[str]:
    notices = []
    if not corpus.mesh:
        notices.append(
            "MeSH is not loaded, so entry terms and narrower headings are missing, and the only headings are "
            "those on the records. Press Get MeSH on the Data page, or run `medsift mesh --download`."
        )
    elif bare := [block.name for block in balanced.blocks if not re.search(r"\[(mh|nm)", block.query)]:
        notices.append(f"No MeSH heading was found for: {'; '.join(bare)}. Look for one before you publish.")
    return notices
