"""A topic's tabs and the pages under each. A review's steps show only in a topic that uses them."""

from typing import NamedTuple

from medsift.topics.log.overview import TopicView


class TabLink(NamedTuple):
    key: str  # what a template sets as its `tab`
    name: str
    path: str
    badge: str = ""  # the count in `alerts.html` that stands beside it


class Tab(NamedTuple):
    name: str
    links: list[TabLink]


def runs_as_review(topic: TopicView) -> bool:
    return topic.is_review or topic.settings.stages == 2 or topic.settings.screeners == 2


def tabs_of(topic: TopicView) -> list[Tab]:
    is_review, is_open = runs_as_review(topic), not topic.archived
    is_double, has_full_texts = topic.settings.screeners == 2, topic.settings.stages == 2
    new = TabLink("new", "New", "/new", "new")
    sources = [
        TabLink("import", "Sources" if is_review else "References", "/import"),
        TabLink("duplicates", "Duplicates", "/duplicates", "duplicates"),
        TabLink("texts", "Texts", "/texts"),
    ]
    judged = [
        TabLink("judged", "Records", "/judged"),
        TabLink("history", "History", "/history"),
        TabLink("upkeep", "Upkeep", "/upkeep", "upkeep"),
    ]
    progress = [
        TabLink("progress", "When to stop", "/progress"),
        TabLink("flow", "Flow diagram", "/flow"),
        TabLink("runs", "Saved runs", "/runs"),
    ]
    if is_review:
        abstracts = [TabLink("ranking", "To screen", "")]
        abstracts += [
            TabLink("abstract-conflicts", "Conflicts", "/conflicts", "abstract-conflicts")
        ] * is_double
        full_texts = [TabLink("full_text", "To assess", "/full-text")]
        full_texts += [
            TabLink("full_text-conflicts", "Conflicts", "/conflicts?stage=full_text", "full_text-conflicts")
        ] * is_double
        working = [Tab("Sources", sources), Tab("Screen", [*abstracts, new._replace(name="New in PubMed")])]
        working += [Tab("Full text", full_texts)] * has_full_texts
    else:
        working = [Tab("Judge", [TabLink("ranking", "Judge", "")]), Tab("New", [new]), Tab("Import", sources)]
    settings = [TabLink("settings", "General", "/settings"), TabLink("plan", "Review and members", "/review")]
    kept = [Tab("Judged", judged), Tab("Progress", progress)]
    return [*working, *kept, Tab("Settings", settings)] if is_open else kept
