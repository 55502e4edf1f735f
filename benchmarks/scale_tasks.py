"""What users ask of the server in the scale benchmark. No two requests of a task are the same."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from random import Random
from typing import Any, NamedTuple

import httpx

from benchmarks.queries import strategies
from benchmarks.search import keyword_queries
from indexer.entities.marking import Marker
from indexer.entities.vocabularies import lexicons
from indexer.query.edit import add_clause
from indexer.search.hits import matching_pmids
from indexer.snapshot.snapshot import Snapshot

BROAD = "humans[mh]"
BROAD_KINDS = {
    "a word": (
        *("health", "patients", "cancer", "study", "treatment", "disease", "protein", "clinical", "risk"),
        *("analysis", "blood", "children", "therapy"),
    ),
    "a truncated word": ("increas*", "cell*", "effect*", "stud*", "treat*", "gene*"),
    "a heading": ("adult[mh]", "male[mh]", "animals[mh]", "female[mh]", "neoplasms[mh]", "proteins[mh]"),
    "a limit": ("hasabstract", "2000:3000[dp]", "english[la]", "NOT review[pt]", "medline[sb]"),
}
BROAD_SEARCHES = tuple(query for queries in BROAD_KINDS.values() for query in queries)
SUBJECTS = (
    *("asthma", "epilepsy", "hepatitis", "melanoma", "schizophrenia", "tuberculosis", "stroke", "leukemia"),
    *("arthritis", "dementia", "glaucoma", "malaria"),
)
WIDE_SUBJECTS = ("cancer", "infection", "brain", "liver", "heart", "children", "surgery", "pregnancy")
REPEATS = 20
TOPIC = "/api/topics/scale"
DEEP_OFFSET = 25_000
_KEYWORD_QUERIES = 1_000
BROAD_FIELDS = ("patients", "study", "treatment", "cells", "analysis", "disease", "clinical", "effects")
GENES, DISEASES, _TABLES = 500, (*SUBJECTS, *WIDE_SUBJECTS), 3


class Task(NamedTuple):
    ask: Callable[[httpx.Client], httpx.Response]
    target: float | None  # seconds, for 95% of requests at 20 million records
    repeats: float = 1  # as a multiple of the usual number


class Users:
    """Everything is drawn beforehand, so that the clients take little of the server's cores."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._random = random = Random(0)
        self._keywords = keyword_queries(snapshot, _KEYWORD_QUERIES, 0)
        self._strategies = random.sample(published := list(strategies().values()), len(published))
        self._subjects = [_distinct_papers(snapshot, subject) for subject in SUBJECTS]
        self._wide = [_drawn(snapshot, subject, 5_000) for subject in WIDE_SUBJECTS]
        self._unjudged = snapshot.sample(50_000, 1).tolist()
        self._fields = {
            size: [_field_of(snapshot, _at(words, n), size, random) for n in range(REPEATS + 1)]
            for size, words in ((10_000, WIDE_SUBJECTS), (1_000_000, BROAD_FIELDS))
        }
        self._genes = _named_genes(snapshot, random)
        self._offset = min(DEEP_OFFSET, snapshot.size // 4)

    def start_topic(self, client: httpx.Client) -> None:
        client.post("/api/topics", json={"name": "scale"}).raise_for_status()
        client.patch(f"{TOPIC}/settings", json={"query": BROAD}).raise_for_status()
        relevant = {"pmids": self._subjects[0][:10], "label": "relevant"}
        client.post(f"{TOPIC}/judgements", json=relevant).raise_for_status()

    def judge(self, client: httpx.Client) -> httpx.Response:
        pmid = self._random.choice(self._unjudged)
        return client.post(f"{TOPIC}/judgements", json={"pmids": [pmid], "label": "seen"})

    def tasks(self) -> dict[str, Task]:
        words, posting = self._keywords, _posting
        checked, checks, edits = list[dict[str, Any]](), count(), count()
        alike = partial(self._examples, self._subjects)

        def ranking(count: int, pool: list[list[int]] = self._subjects, **options: str) -> Any:
            return posting("rank", lambda n: {"examples": self._examples(pool, n, count), **options})

        def by_citations(queries: Sequence[str]) -> Callable[[int], dict[str, Any]]:
            return lambda n: {"q": _at(queries, n), "sort": "cited"}

        def overview(size: int) -> Any:
            return posting("overview", lambda n: {"query": _at(self._fields[size], n)})

        def genes_by_diseases(n: int) -> dict[str, Any]:
            return {"rows": self._genes[n % _TABLES :: _TABLES], "columns": DISEASES}

        def deep_page(n: int) -> dict[str, Any]:
            return {"q": BROAD, "sort": "title", "offset": self._offset + 500 * n}

        def check(client: httpx.Client) -> httpx.Response:
            body = {"query": _at(self._strategies, -(n := next(checks)) - 1), "examples": alike(n, 10)}
            if (answer := client.post("/api/strategy/check", json=body)).is_success:
                checked.append(body)
            return answer

        def checked_again(client: httpx.Client) -> httpx.Response:
            """One of those that were checked before, with one more term."""
            body = checked[next(edits) % len(checked)]
            query = add_clause(body["query"], f"{self._random.choice(SUBJECTS)}[ti]", exclude=True)
            return client.post("/api/strategy/check", json=body | {"query": query})

        return {
            "Keyword search": Task(posting("search", lambda n: {"q": _at(words, n)}), 0.25, 5),
            **{f"Broad search: {kind}": _broad(queries) for kind, queries in BROAD_KINDS.items()},
            "Facets of a keyword search": Task(posting("facets", lambda n: {"query": _at(words, n)}), 1, 3),
            "Facets of a broad search": Task(posting("facets", _broad_facets), 0.3),
            "A deep page by title": Task(posting("search", deep_page), 0.3, 0.2),
            "A keyword search by citations": Task(posting("search", by_citations(words[::-1])), 0.3, 2),
            "A broad search by citations": Task(posting("search", by_citations(BROAD_SEARCHES)), 0.3),
            "The overview of 10,000 hits": Task(overview(10_000), 2),
            "The overview of a million": Task(overview(1_000_000), 4),
            f"{GENES} by {len(DISEASES)} counts": Task(
                posting("count", genes_by_diseases), 20, (_TABLES - 1) / REPEATS
            ),
            "Rank from 10": Task(ranking(10), 0.4),
            "Rank from 1,000": Task(ranking(1_000, self._wide), 1),
            f"Rank within {BROAD}": Task(ranking(10, query=BROAD), 0.6),
            f"Rank outside {BROAD}": Task(ranking(10, outside=BROAD), 0.6),
            f"Judge, and rank a topic with {BROAD}": Task(self._next_in_topic, 1.5),
            "A published strategy": Task(
                posting("search", lambda n: {"q": _at(self._strategies, n)}), 0.8, 3
            ),
            "Evaluate 30 examples": Task(posting("evaluate", lambda n: {"examples": alike(n, 30)}), 10, 0.2),
            "Write a strategy": Task(posting("strategy", lambda n: {"examples": alike(n, 10)}), 10, 0.2),
            "Check a strategy": Task(check, 3, 0.4),
            "Check it again after an edit": Task(checked_again, 1, 0.4),
            "Judge": Task(self.judge, None, 2),
        }

    def _next_in_topic(self, client: httpx.Client) -> httpx.Response:
        judgement = {"pmids": [self._random.choice(self._subjects[0])], "label": "relevant"}
        client.post(f"{TOPIC}/judgements", json=judgement).raise_for_status()
        return client.get(f"{TOPIC}/ranking")

    def _examples(self, pool: list[list[int]], number: int, size: int) -> list[int]:
        papers = _at(pool, number)
        return self._random.sample(papers, min(size, len(papers)))


def _posting(path: str, body: Callable[[int], dict[str, Any]]) -> Callable[[httpx.Client], httpx.Response]:
    numbers = count()
    return lambda client: client.post(f"/api/{path}", json=body(next(numbers)))


def _broad(queries: tuple[str, ...]) -> Task:
    """Each is asked once, after a first."""
    return Task(_posting("search", lambda n: {"q": _at(queries, n)}), 0.2, (len(queries) - 1) / REPEATS)


def _broad_facets(number: int) -> dict[str, Any]:
    """Facets are cached, so each round of the searches asks for one more value."""
    return {"query": _at(BROAD_SEARCHES, number), "limit": 10 + number // len(BROAD_SEARCHES)}


def _at(items: Any, number: int) -> Any:
    return items[number % len(items)]


def _field_of(snapshot: Snapshot, word: str, size: int, random: Random) -> str:
    """A query with that many of the word's hits, or with nearly all of them if it has fewer."""
    pmids = matching_pmids(snapshot, f"{word}[tiab]")
    size = min(size, len(pmids) * 9 // 10)
    first = random.randrange(len(pmids) - size)
    return f"{word}[tiab] AND {pmids[first]}:{pmids[first + size - 1]}[pmid]"


def _named_genes(snapshot: Snapshot, random: Random) -> list[str]:
    """Symbols that the records use, so that each has hits. They are searched without a tag."""
    marker = Marker(*lexicons(snapshot.folder.path))
    marks = (mark for r in snapshot.records(snapshot.sample(20_000)) for mark in marker.marks(r.abstract))
    return random.sample(sorted({mark.entity.name for mark in marks if mark.entity.hgnc}), GENES * _TABLES)


def _drawn(snapshot: Snapshot, subject: str, size: int) -> list[int]:
    return snapshot.sample(size, among=matching_pmids(snapshot, f"{subject}[tiab]")).tolist()


def _distinct_papers(snapshot: Snapshot, subject: str) -> list[int]:
    """No two are copies of one real record."""
    records = snapshot.records(_drawn(snapshot, subject, 150))
    return list({(record.journal, record.volume, record.pages): record.pmid for record in records}.values())
