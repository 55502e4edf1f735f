"""With no question, the concepts that the examples' titles share."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import log

from indexer.mesh import Concept as Heading
from indexer.query import Term
from indexer.records.record import Record
from ranker.questions.question import text_of
from ranker.strategy.blocks import Block, Blocks
from ranker.strategy.drug_stems import DRUG_CLASSES, classes_of
from ranker.strategy.lexicon import Phrase, is_subject_word, natural_order, senses, written
from ranker.strategy.names import MOSTLY, Name, Names, Sort
from ranker.strategy.question import DESIGNS, Concept, Role, subjects_in
from ranker.strategy.structure import Matches, in_titles
from ranker.strategy.terms import Reach

_MOST_TITLES, _MOST_ABSTRACTS = 60, 20
_MOST_TRIED, _MOST_PROPOSED = 10, 5
_FOR_ABSTRACTS = 0.25  # what a concept in no title is worth, beside one in all
_ADJECTIVES = ("al", "ac", "ic", "ar", "ive", "ous", "ed")
_IN_PHRASE = 0.3  # about this share of a word's records have it in a given phrase
_RAREST = 1e-5  # of PubMed
_LEVELS_UP = 3
_LARGEST_GROUP = 60  # narrower headings; a larger one is no one subject


def proposed_concepts(blocks: Blocks, examples: Matches, least_kept: float) -> list[Concept]:
    """Best first: those that are in many of the titles, and in little of PubMed."""
    found, enough = {}, list[Name]()
    for text in _shared_names(blocks.names, list(blocks.usage.examples[:_MOST_TITLES])):
        if block := blocks.of(text):
            tree = block.at(Reach.CORE).tree
            titled, held = examples.of(in_titles(tree)).mean(), examples.of(tree).mean()
            rarity = -log(max(_share(blocks, block), _RAREST))
            if held >= MOSTLY and any(_may_lead(blocks, name, titled) for name in block.names):
                found[text] = block, held * held * (titled + _FOR_ABSTRACTS) * rarity
                enough += block.names[:1] if held >= least_kept else ()
    chosen: dict[str, Block] = {}
    for text, (block, _) in sorted(found.items(), key=lambda item: -item[1][1]):
        is_too_wide = any(_is_kind(blocks.names, name, block.names[0]) for name in enough)
        is_new = not is_too_wide and not any(_are_one(blocks, block, other) for other in chosen.values())
        if is_new and len(chosen) < _MOST_PROPOSED:
            chosen[text] = block
    concepts = [Concept(text, _role(block)) for text, block in chosen.items()]
    designs = [name for name in DESIGNS if (b := blocks.of(name)) and examples.of(b.tree).mean() >= MOSTLY]
    return concepts + [Concept(design, Role.DESIGN) for design in designs if concepts]


def _is_kind(names: Names, name: Name, wider: Name) -> bool:
    """By MeSH's tree, or as thyroid nodules are of the thyroid."""
    is_at_site = wider.sort is Sort.BODY and senses(wider.words) < senses(name.words)
    return bool(name.heading and wider.heading and (is_at_site or name.heading in names.kinds(wider.heading)))


def _share(blocks: Blocks, block: Block) -> float:
    """Of PubMed, guessed from its words so as to cost no search."""
    phrases = (choice.phrase for choice in block.at(Reach.CORE).choices if choice.phrase)
    return sum(min(map(blocks.corpus.word_share, each)) * _IN_PHRASE ** (len(each) > 1) for each in phrases)


def _may_lead(blocks: Blocks, name: Name, titled: float) -> bool:
    """A common word is a subject if MeSH has it as more than a site, or if it is a noun in most titles."""
    if blocks.is_rare(name) or (name.heading and name.sort is not Sort.BODY):
        return True
    return titled > MOSTLY and not name.words[-1].endswith(_ADJECTIVES)


def _shared_names(names: Names, records: list[Record]) -> list[str]:
    """The commonest names in the titles and major headings, and the groups that hold more of them."""
    wordings = defaultdict[object, Counter[Phrase]](Counter)
    groups = Counter[Heading]()
    for record in records:
        named = list(_named_in(names, record))
        for key, name in {name.heading or senses(name.words): name for name in named}.items():
            wordings[key][name.words] += 1
        groups.update({group for name in named for group in _groups(names, name)})
    shared = sorted(wordings.values(), key=lambda each: -each.total())
    least = min(2, max(map(Counter.total, shared), default=0))
    texts = [written(each.most_common(1)[0][0]) for each in shared[:_MOST_TRIED] if each.total() >= least]
    for group in sorted(groups, key=lambda group: (-groups[group], len(names.kinds(group)))):
        held = [groups[kind] for kind in names.kinds(group)]
        if groups[group] > max(held, default=0) and groups[group] >= MOSTLY * len(records):
            drugs = DRUG_CLASSES.get(group.name)
            texts.append(drugs.title if drugs else group.name)
    texts += _in_most_abstracts(names, records[:_MOST_ABSTRACTS])
    return list(dict.fromkeys(texts))[: 2 * _MOST_TRIED]


def _in_most_abstracts(names: Names, records: list[Record]) -> list[str]:
    """A treatment or a test may be in nearly every abstract, and yet in few titles."""
    wordings = defaultdict[str, Counter[str]](Counter)
    for record in records:
        for ui, name in {
            each.ui: each.name for each in names.reader.read(text_of(record)) if each.ui
        }.items():
            wordings[ui][name] += 1
    common = [each.most_common(1)[0][0] for each in wordings.values() if each.total() > MOSTLY * len(records)]
    return [text for text in common if any(part.is_subject for part in names.parts(tuple(text.split())))]


def _named_in(names: Names, record: Record) -> Iterator[Name]:
    for parts in subjects_in(names, record.title):
        subjects = [part for part in parts if part.is_subject]
        yield from subjects
        for first, second in pairwise(parts):
            if first.is_subject and second.is_subject:
                yield Name((*first.words, *second.words))
    for major in (heading for heading in record.mesh if heading.major):
        if (name := Name(natural_order(major.name), names.called(major.name))).is_subject:
            yield name


def _groups(names: Names, name: Name) -> Iterator[Heading]:
    """Its own heading, the class of a drug, and the nearer headings above a disease or a technique."""
    for heading in classes_of(name.words[-1]):
        yield names.called(heading) or Heading("", heading, "", ())
    level = [name.heading] if name.heading else []
    yield from level
    is_drug = name.sort is Sort.INTERVENTION and not any(
        n.startswith("E") for h in level for n in h.tree_numbers
    )
    for _ in range(
        _LEVELS_UP if name.sort in (Sort.CONDITION, Sort.TEST, Sort.INTERVENTION) and not is_drug else 0
    ):
        level = [p for below in level for p in names.parents(below) if len(names.kinds(p)) <= _LARGEST_GROUP]
        yield from level


def _are_one(blocks: Blocks, block: Block, other: Block) -> bool:
    """Whether they share a word or a term, or are of one sort and mostly occur together."""

    def telling(each: Block) -> frozenset[str]:
        return senses(tuple(word for name in each.names for word in name.words if is_subject_word(word)))

    def holds(wider: Block, narrower: Block) -> bool:
        below = {kind for name in wider.names if name.heading for kind in blocks.names.kinds(name.heading)}
        named = {senses(choice.phrase) for choice in wider.choices}
        return any(name.heading in below or senses(name.words) in named for name in narrower.names)

    overlaps = (
        blocks.corpus.overlap(Term(written(one.names[0].words), "tiab"), two.tree)
        for one, two in ((block, other), (other, block))
    )
    is_twin = block.sort is other.sort is not Sort.OTHER and max(overlaps) >= MOSTLY
    return bool(telling(block) & telling(other)) or holds(block, other) or holds(other, block) or is_twin


def _role(block: Block) -> Role:
    sorts = {name.sort for name in block.names}
    return Role.POPULATION if sorts & {Sort.CONDITION, Sort.PEOPLE, Sort.BODY} else Role.INTERVENTION
