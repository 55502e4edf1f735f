import gzip
import socket

import pytest

from indexer.errors import BadFileError
from indexer.records.pubmed_xml import read_pubmed_xml
from tests.support.records import article

GOOD = f"<PubmedArticleSet>{article(1, 'Café')}{article(2)}</PubmedArticleSet>"


def read(path, data):
    path.write_bytes(data)
    return list(read_pubmed_xml(path))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("cut.xml.gz", gzip.compress(GOOD.encode())[:-30], "cut short"),
        ("cut.xml", GOOD[:-40].encode(), "cut short or malformed"),
        ("plain.xml.gz", GOOD.encode(), "not a sound gzip file"),
        ("crc.xml.gz", gzip.compress(GOOD.encode())[:-8] + b"\0" * 8, "not a sound gzip file"),
        ("empty.xml", b"", "empty"),
        ("page.xml", b"<html><body>Not found</body></html>", "found <html>"),
        ("no-pmid.xml", GOOD.replace(">2<", ">two<").encode(), "'two' is not a PMID"),
        ("entities.xml", b'<!DOCTYPE x [<!ENTITY a "b">]>' + GOOD.encode(), "declares XML entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, data, cause):
    with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
        read(tmp_path / name, data)


@pytest.mark.parametrize(
    "data",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        GOOD.replace("\n", "\r\n").encode(),
        b'<?xml version="1.0" encoding="ISO-8859-1"?><!-- saved -->' + GOOD.encode("latin-1"),
    ],
    ids=["byte-order mark", "UTF-16", "Windows line ends", "Latin-1"],
)
def test_other_ways_of_saving_read_the_same(tmp_path, data):
    assert read(tmp_path / "saved.xml", data) == read(tmp_path / "clean.xml", GOOD.encode())


def test_no_dtd_is_fetched_or_read(tmp_path):
    broken = tmp_path / "broken.dtd"
    broken.write_text("reading this would fail")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for address in (f"http://127.0.0.1:{server.getsockname()[1]}/pubmed.dtd", broken.as_uri()):
            doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{address}">'
            assert len(read(tmp_path / "dtd.xml", (doctype + GOOD).encode())) == 2
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_absurd_record_is_refused(tmp_path):
    huge = article(
        1, in_citation="<KeywordList>" + f"<Keyword>{'x' * 5_000}</Keyword>" * 4_000 + "</KeywordList>"
    )
    with pytest.raises(BadFileError, match="larger than the limit of 16 MB"):
        read(tmp_path / "huge.xml", f"<PubmedArticleSet>{huge}</PubmedArticleSet>".encode())


def test_a_bomb_of_sound_records_is_refused(tmp_path):
    member = gzip.compress(article(1, abstract="a" * 1_000_000).encode())
    with pytest.raises(BadFileError, match="200 times its size"):
        read(tmp_path / "bomb.xml.gz", gzip.compress(b"<PubmedArticleSet>") + member * 10_000)
