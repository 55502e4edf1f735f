from urllib.parse import urldefrag, urljoin

from lxml import html

from medsift.library import Library
from tests.support.browser import client_for
from web.manual.pages import FOLDER


def test_help_leads_to_every_page_and_no_link_or_picture_is_broken(tmp_path):
    client = client_for(Library(tmp_path))
    (start,) = html.fromstring(client.get("/data").text).xpath("//header//a[text()='Help']/@href")
    pages, waiting, broken = {}, [start], []
    while waiting:
        link = waiting.pop()
        path, section = urldefrag(link)
        if path not in pages:
            response = client.get(path)
            is_page = response.status_code == 200 and "html" in response.headers["Content-Type"]
            pages[path] = html.fromstring(response.text if is_page else "<p/>")
            broken += [link] * (response.status_code != 200)
            found = pages[path].xpath("//article//a/@href | //article//img/@src")
            waiting += [urljoin(path, each) for each in found if not each.startswith("http")]
        if section and not pages[path].xpath("//*[@id=$id]", id=section):
            broken.append(link)
    assert broken == []
    assert {f"/manual/{path.stem}" for path in FOLDER.glob("*.md")} - set(pages) == {"/manual/README"}


def test_only_the_manual_is_served(tmp_path):
    client = client_for(Library(tmp_path))
    paths = ["/manual/absent", "/manual/..%2FREADME", "/manual/pictures/..%2Fdata.md"]
    assert {client.get(path).status_code for path in paths} == {404}
