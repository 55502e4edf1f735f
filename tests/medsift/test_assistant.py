import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters

import medsift


def test_the_official_client_uses_every_tool_and_nothing_is_written(library):
    hits = [hit.pmid for hit in medsift.search(library, "covid[ti]", limit=10).results]
    text = "Vaccination against influenza in children"
    calls = [
        ("search", {"query": "covid[ti]"}),
        ("rank", {"examples": hits[:3], "limit": 50}),
        ("rank", {"texts": [text], "offset": 2, "limit": 3}),
        ("read_records", {"pmids": [hits[0], 7]}),
        ("citations", {"examples": hits}),
        ("check_strategy", {"query": f"#1 covid[ti]\n#2 #1 NOT {hits[0]}[pmid]", "examples": hits}),
        ("facets", {"query": "patients"}),
        ("overview", {"query": "patients"}),
        ("count", {"rows": ["covid[ti]", "(oops"], "years": "2020:2021"}),
        ("search", {"query": "(unclosed"}),
        ("search", {"query": "cells", "limit": 5_000}),
    ]

    def files():
        return {path: path.stat().st_mtime_ns for path in library.path.rglob("*") if path.is_file()}

    async def use():
        arguments = ["-m", "medsift", "mcp", "--data", str(library.path)]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    before = files()
    with ThreadPoolExecutor(1) as thread:  # Playwright may already have an event loop in this one
        tools, replies = thread.submit(asyncio.run, use()).result()
    assert files() == before
    assert {tool.name for tool in tools} == {name for name, _ in calls}
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    assert [reply.is_error for reply in replies] == [False] * 9 + [True] * 2
    assert "bracket" in replies[9].content[0].text
    assert max(len(reply.content[0].text) for reply in replies) < 15_000

    found, ranked, by_text, read, chased, checked = (json.loads(r.content[0].text) for r in replies[:6])
    assert [hit["pmid"] for hit in found["results"]] == hits
    assert any("COVID" in hit["snippet"] for hit in found["results"])
    facets, overview, counts = (json.loads(reply.content[0].text) for reply in replies[6:9])
    assert facets["count"] == overview["count"] == medsift.search(library, "patients").count
    assert facets["year"] == overview["years"] and overview["subtopics"] and facets["language"]["English"]
    assert counts["table"][1][:2] == ["covid[ti]", found["count"]] and "Line 2" in counts["problems"][0]
    for answer, expected in [
        (ranked, medsift.rank(library, hits[:3], limit=50).results),
        (by_text, medsift.rank(library, texts=[text], limit=5).results[2:]),
        (chased, medsift.citations(library, hits, limit=10).results),
    ]:
        assert [result["pmid"] for result in answer["results"]] == [result.pmid for result in expected]
    assert (read["records"][0]["doi"], read["not_in_the_index"]) == (medsift.show(library, hits[0]).doi, [7])
    assert (checked["examples_found"], [each["pmid"] for each in checked["missed"]]) == (9, hits[:1])
