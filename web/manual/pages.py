"""The manual's Markdown as HTML, so that Help works with no network."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from markdown_it import MarkdownIt
from markupsafe import Markup

from indexer.errors import NotFoundError
from web.templating import render

router = APIRouter()

_IN_A_WHEEL, _IN_A_CHECKOUT = Path(__file__).parent / "docs", Path(__file__).parents[2] / "docs"
FOLDER = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT
CONTENTS = "README"
_PAGE_LINK = re.compile(r"([\w-]+)\.md(#.*)?")
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class ManualPage:
    title: str
    html: Markup
    links: dict[str, str]  # to the manual's other pages: name, text


@router.get("/manual")
def contents(request: Request) -> Response:
    return page(request, CONTENTS)


@router.get("/manual/pictures/{name}")
def picture(name: str) -> Response:
    return FileResponse(_file("pictures/*.png", name))


@router.get("/manual/{name}")
def page(request: Request, name: str) -> Response:
    shown = _rendered(_file("*.md", f"{name}.md"))
    links = _rendered(FOLDER / f"{CONTENTS}.md").links
    return render(request, "manual/page.html", page=shown, name=name, links=links)


def _file(pattern: str, name: str) -> Path:
    if found := next((path for path in FOLDER.glob(pattern) if path.name == name), None):
        return found
    raise NotFoundError("The manual has no such page.")


@cache
def _rendered(path: Path) -> ManualPage:
    blocks = _markdown.parse(path.read_text(encoding="utf-8"))
    links: dict[str, str] = {}
    for block, inside in pairwise(blocks):
        if block.type == "heading_open":  # named as GitHub does, so that one link serves both
            block.attrSet("id", re.sub(r"[^\w -]", "", inside.content.lower()).replace(" ", "-"))
        block.attrs.pop("style", None)  # the content policy forbids it
        parts = inside.children or []
        for number, part in enumerate(parts):
            if part.type == "image":
                part.attrSet("src", f"/manual/{part.attrs['src']}")
            elif part.type == "link_open" and (link := _PAGE_LINK.fullmatch(str(part.attrs["href"]))):
                part.attrSet("href", f"/manual/{link[1]}{link[2] or ''}")
                links.setdefault(link[1], parts[number + 1].content)
    return ManualPage(
        blocks[1].content, Markup(_markdown.renderer.render(blocks, _markdown.options, {})), links
    )
