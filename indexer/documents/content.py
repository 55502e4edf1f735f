"""Which parts of a record go into which field of words, and which keys it has."""

from indexer.documents.keys import (
    FIRST,
    LAST,
    common_key,
    heading_keys,
    heading_link,
    identifier_key,
    journal_keys,
    orcid_key,
    pair_keys,
    person_keys,
    substance_keys,
)
from indexer.records.record import Person, Record
from indexer.text import name_key, words


def word_values(record: Record) -> dict[str, list[str]]:
    """The texts of each field of words. No phrase runs from one text to the next."""
    titles, source, groups = [record.title], [record.journal_title], []
    affiliations = []
    for person in record.authors + record.investigators if record.investigators else record.authors:
        affiliations += person.affiliations
        if person.collective:
            groups.append(person.collective)
    abstracts = [record.abstract] if record.sections else []
    if record.other_abstracts:
        abstracts += [other.text for other in record.other_abstracts]
    if record.book:
        titles.append(record.book.collection)
        source += (record.book.title, record.book.publisher)
    grants = [
        part for grant in record.grants for part in (grant.id, grant.acronym, grant.agency, grant.country)
    ]
    return {
        "title": titles,
        "abstract": abstracts,
        "keyword": record.keywords,
        "indexing": _indexing(record),
        "group": groups,
        "affiliation": list(dict.fromkeys(affiliations)),
        "source": source,
        "vernacular": [record.vernacular_title],
        "grant": list(dict.fromkeys(grants)),
        "conflict": [record.conflict_of_interest],
    }


def _indexing(record: Record) -> list[str]:
    """What [tw] covers beyond the title, abstracts, keywords and group authors."""
    texts = [term.name for term in record.publication_types]
    for heading in record.mesh:
        texts.append(heading.name)
        for qualifier in heading.qualifiers:
            texts.append(qualifier.name)
    for substance in record.substances:
        texts.append(substance.name)
    for concept in record.supplementary:
        texts.append(concept.name)
    for person in record.subjects:
        texts.append(person.name)
    for source in record.data_banks:
        texts.append(f"{source.type} {source.value}")
    for link in record.links:
        if link.note:
            texts.append(link.note)
    return list(dict.fromkeys(texts))


def indexed_keys(record: Record) -> str:
    """The whole values that Tantivy holds: the rare ones, and those that are looked up by their start."""
    keys = _people_keys(record) + _identifier_keys(record) + _named_keys(record)
    for heading in record.mesh:
        keys.append(heading_link(heading.ui, heading.name))
    return " ".join(keys)


def posted_keys(record: Record) -> str:
    """The whole values that many records share, which have postings of our own."""
    keys = _named_keys(record) + _flag_keys(record)
    for heading in record.mesh:
        keys.append(heading_keys(heading.ui, heading.name, heading.major))
        for qualifier in heading.qualifiers:
            keys.append(pair_keys(heading, qualifier))
    for term in record.publication_types:
        keys.append("pt:" + term.ui)
    for keyword in record.keywords:
        keys.append("wk:" + name_key(keyword))
    for substance in record.supplementary + record.substances:
        keys.append("nm:" + substance.ui)
    return " ".join(keys)


def _named_keys(record: Record) -> list[str]:
    names = record.journal_abbreviation, record.journal_title, record.iso_abbreviation
    keys = [journal_keys(record.nlm_id, record.country, *names, record.issn, record.issn_linking)]
    keys.append("status:" + common_key(record.status))
    for kind, value in (
        ("vi:", record.volume),
        ("ip:", record.issue),
        ("pg:", record.pages.partition("-")[0]),
    ):
        if value:
            keys.append(kind + common_key(value))
    for language in record.languages:
        keys.append("la:" + common_key(language))
    for heading in record.mesh:
        for qualifier in heading.qualifiers:
            keys.append("sh:" + common_key(qualifier.name))
    for term in record.publication_types:
        keys.append("pt:" + common_key(term.name))
    for concept in record.supplementary:
        keys.append("nm:" + common_key(concept.name))
    for substance in record.substances:
        keys.append(substance_keys(substance.name, substance.registry_number))
    if record.book:
        keys.append("pl:" + name_key(record.book.place))
    return keys


def _people_keys(record: Record) -> list[str]:
    authors = [person for person in record.authors if person.last]
    keys = []
    for number, person in enumerate(authors, 1):
        place = (FIRST if number == 1 else "") + (LAST if number == len(authors) else "")
        keys.append(person_keys("au", person, place))
    for person in record.authors:
        for identifier in person.identifiers:
            keys.append("auid:" + orcid_key(identifier))
    if record.investigators:
        keys += _role_keys("ir", record.investigators)
    if record.subjects:
        keys += _role_keys("ps", record.subjects)
    if record.book:
        keys += _role_keys("ed", record.book.editors)
    return keys


def _role_keys(role: str, people: list[Person]) -> list[str]:
    return [person_keys(role, person) for person in people if person.last]


def _identifier_keys(record: Record) -> list[str]:
    keys: list[str] = []
    for source in record.data_banks:
        keys += ("si:" + common_key(source.type), "si:" + name_key(source.value))
    identifiers = {identifier.value for identifier in record.article_ids + record.location_ids}
    for value in filter(None, identifiers | {record.doi, record.pmcid}):
        keys.append("aid:" + identifier_key(value))
    if book := record.book:
        keys += ("book:" + name_key(book.title), "pubn:" + name_key(book.publisher))
        keys += ["isbn:" + "".join(words(isbn)) for isbn in book.isbns]
    return keys


def _flag_keys(record: Record) -> list[str]:
    keys = ["flag:pubstatus" + common_key(record.publication_status)]
    if record.has_abstract:
        keys.append("flag:hasabstract")
    if record.sections and any(section.label for section in record.sections):
        keys.append("flag:hasstructuredabstract")
    if record.keywords:
        keys.append("flag:haskeyword")
    if record.conflict_of_interest:
        keys.append("flag:hascois")
    if record.pmcid:
        keys.append("flag:haspmcid")
    if record.book:
        keys.append("flag:pubmedbooks")
    if record.indexing_method or record.mesh:
        keys.append("flag:indexingmethod_" + common_key(record.indexing_method or "manual"))
    for link in record.links:
        keys.append("flag:has" + common_key(link.type))
    for subset in record.subsets:
        keys.append("subset:" + common_key(subset))
    return keys
