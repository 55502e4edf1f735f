"""Reading the workspace's HTML without a browser."""

from lxml import html


def open_html(client, address, status=200, **params):
    response = client.get(address, params=params or None)
    assert response.status_code == status
    return html.fromstring(response.text)


def listed(page):
    return [int(pmid) for pmid in page.xpath("//li/@data-pmid")]


def text_of(page, path):
    return " ".join(page.xpath(f"string({path})").split())
