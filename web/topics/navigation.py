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


def tabs_of(topic: TopicView, is_locked: bool) -> list[Tab]:
    """A reader's topic and an archived one have only the tabs that report."""
    is_review, has_full_texts = topic.runs_as_review, topic.settings.stages == 2
    new, weeks = TabLink("new", "New", "/new", "new"), TabLink("weeks", "Weeks", "/weeks")
    sources = [
        TabLink("import", "Sources" if is_review else "References", "/import"),
        TabLink("duplicates", "Duplicates", "/duplicates", "duplicates"),
        TabLink("texts", "Texts", "/texts"),
    ]
    conflicts = {
        stage: [TabLink(f"{stage}-conflicts", "Conflicts", path, f"{stage}-conflicts")]
        * bool(topic.settings.screeners == 2 or topic.clashes)
        for stage, path in (("abstract", "/conflicts"), ("full_text", "/conflicts?stage=full_text"))
    }
    table = [TabLink("table", "Fields", "/table")]
    judged = [
        TabLink("judged", "Records", "/judged"),
        *table * bool(topic.fields_in_use and not is_review),
        TabLink("history", "History", "/history"),
        TabLink("upkeep", "Upkeep", "/upkeep", "upkeep"),
    ]
    team = [TabLink("team", "Team", "/team")] * bool(topic.settings.screeners == 2 or topic.members[1:])
    progress = [
        *team * is_review,
        TabLink("progress", "When to stop", "/progress"),
        TabLink("flow", "Flow diagram", "/flow"),
        TabLink("runs", "Saved runs", "/runs"),
        *team * (not is_review),
    ]
    kept = [Tab("Included", [TabLink("studies", "Studies", "/studies"), *table])] * is_review
    kept += [Tab("Judged", judged), Tab("Progress", progress)]
    if is_review:
        screen = [
            TabLink("ranking", "To screen", ""),
            *conflicts["abstract"],
            new._replace(name="New in PubMed"),
            weeks,
        ]
        full_texts = [TabLink("full_text", "To assess", "/full-text"), *conflicts["full_text"]]
        working = [
            Tab("Sources", sources),
            Tab("Screen", screen),
            *[Tab("Full text", full_texts)] * has_full_texts,
        ]
    else:
        judging = [TabLink("ranking", "Judge", ""), *conflicts["abstract"]]
        working = [Tab("Judge", judging), Tab("New", [new, weeks]), Tab("Import", sources)]
    settings = [
        TabLink("settings", "General", "/settings"),
        TabLink("plan", "Review and members", "/review"),
        TabLink("fields", "Fields", "/fields"),
        TabLink("names", "Names", "/names"),
    ]
    return kept if is_locked else [*working, *kept, Tab("Settings", settings)]
