"""The macros and filters that all pages use."""

import mimetypes

from indexer.records.record import LOCAL_IDS, Record
from medsift.annotating.annotator import Annotator
from medsift.searching.show import detail
from tests.support.browser import client_for
from web.marks import Named, highlighting, marked, with_code
from web.named import RecordNames
from web.templating import environment, short_number


def test_a_topics_own_record_shows_no_pmid_and_no_link_to_pubmed(subjects):
    macros, record = (
        environment.get_template("records.html").module,
        detail(Record(LOCAL_IDS.start, title="Own")),
    )
    shown = macros.byline(record) + macros.record_body(
        record, highlighting(), RecordNames(Annotator(subjects), record)
    )
    assert str(LOCAL_IDS.start) not in shown
    assert "pubmed.ncbi" not in shown


def test_marks_escape_their_text_and_never_overlap():
    assert (
        marked("a<b & c", [(2, 5, "for"), (0, 3)]) == '<mark>a&lt;b</mark><mark class="for"> &amp;</mark> c'
    )


def test_a_highlight_may_cross_a_name():
    mark = highlighting(lambda _: [(0, 4)])
    assert mark("a <b> c", [Named(2, 5, "gene", "b", '"B"')]) == (
        '<mark>a </mark><span class="named gene" data-name="b" title="&#34;B&#34;">'
        "<mark>&lt;b</mark>&gt;</span> c"
    )


def test_commands_in_messages_become_code():
    assert with_code("<b> `medsift <x>`") == "&lt;b&gt; <code>medsift &lt;x&gt;</code>"


def test_short_numbers():
    assert [short_number(n) for n in (9_999, 10_400, 999_600, 38_240_000)] == [
        "9,999",
        "10k",
        "1.0M",
        "38.2M",
    ]


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(small_library):
    mimetypes.add_type("text/plain", ".js")
    assert (
        client_for(small_library).get("/static/base.js").headers["content-type"].startswith("text/javascript")
    )
