"""The report of `medsift evaluate`."""

from medsift.analysis.evaluate import Evaluation, Stray
from medsift.analysis.reports.common import densities, precision_recall
from medsift.analysis.reports.document import (
    Bar,
    Facts,
    Figures,
    RecordLink,
    Report,
    ReportSection,
    Table,
    between,
    percent,
)
from medsift.analysis.reports.plots import Axis, Plot, Series, share_axis
from ranker.evaluation.comparisons import Comparison
from ranker.evaluation.measures import Z_95
from ranker.evaluation.retrieval import AtRank, QueryResult, Retrieval

STRAYS_SHOWN = 50
_ROUND_RANKS = (10, 100, 1_000, 10_000, 100_000)
_TENTHS = [tenth / 10 for tenth in range(11)]
_COMPARED = {
    "models": "Models",
    "types": "Feature types",
    "smoothing": "Smoothings",
    "selection": "Selection rules",
}


def evaluation_report(answer: Evaluation, title: str) -> Report:
    sections = [_reading(answer), _strays(answer), _validation(answer)]
    if answer.retrieval:
        sections.append(_retrieval(answer.retrieval))
    sections += [*map(_comparison, answer.comparisons), _features(answer), _settings(answer)]
    return Report(title, _headline(answer), sections, answer.notices)


def _headline(answer: Evaluation) -> str:
    if not (advice := answer.advice):
        return (
            f"{answer.no_estimate_because}, and so cannot tell how many papers the ranking will find. "
            "If they came from a thorough search, say so on the form or with `--found-by review`."
        )
    sentence = (
        f"Reading the top {advice.depth:,} should find about {percent(advice.recall)} of papers like yours "
        f"(95% interval {between(advice.low, advice.high)})."
    )
    by_chance = advice.depth / max(answer.settings.records - len(answer.settings.examples), 1)
    if advice.low <= by_chance and answer.roc_area - Z_95 * answer.roc_standard_error <= 0.5:
        return f"{sentence} That is no better than chance: these examples have little in common."
    return sentence


def _reading(answer: Evaluation) -> ReportSection:
    estimates, settings = answer.recall_by_depth, answer.settings
    if not answer.advice:
        return ReportSection(
            "How far to read",
            "The first papers that one finds are the easiest, and the ones that you lack will come much "
            "further down. So go on ticking and ranking until the first pages bring nothing new. For a "
            "figure, evaluate papers that were found in another way, such as the studies of a review, or "
            "save these as a topic and judge a random sample there. The validation below compares models "
            "on these examples, and says nothing of the papers that you lack.",
        )
    depths = [estimate.depth for estimate in estimates]
    plot = Plot(
        "Papers found by reading down the ranking",
        Axis("Records read", depths[0], depths[-1], "log"),
        share_axis("Recall"),
        [
            Series("Estimate", depths, [estimate.recall for estimate in estimates]),
            Series(
                "95% interval", depths, [e.low for e in estimates], "band", upper=[e.high for e in estimates]
            ),
            Series("", [answer.advice.depth], [answer.advice.recall], "dots"),
        ],
    )
    rows = [[f"{e.depth:,}", percent(e.recall), between(e.low, e.high)] for e in estimates]
    table = Table(["Read the top", "To find", "95% interval"], rows, 0, estimates.index(answer.advice))
    text = (
        f"Each of your {len(settings.examples):,} examples was held out, and looked for in a ranking of "
        f"all {settings.records:,} records. This holds for papers like your examples."
    )
    return ReportSection("How far to read", text, [[plot, table]])


def _strays(answer: Evaluation) -> ReportSection:
    title, strays = "Examples that look out of place", answer.out_of_place
    if not strays:
        return ReportSection(title, "None: no example lands far behind the rest.")
    text = "The others do not lead to these. Each is a mistake, or a side of the topic with too few examples."
    if len(strays) > STRAYS_SHOWN:
        text += f" These are the furthest {STRAYS_SHOWN} of {len(strays):,}."
    rows = [(RecordLink(stray.pmid, stray.title), _place(stray)) for stray in strays[:STRAYS_SHOWN]]
    return ReportSection(title, text, [[Table(["Example", "Rank"], rows)]])


def _place(stray: Stray) -> str:
    return f"{stray.rank:,}" if stray.exact else f"about {round(stray.rank, 2 - len(str(stray.rank))):,}"


def _validation(answer: Evaluation) -> ReportSection:
    settings, plots = answer.settings, answer.plots
    others = "Random" if settings.negatives_are_random else "Irrelevant"
    method = (
        "Leave-one-out" if settings.folds == len(settings.examples) else f"Stratified {settings.folds}-fold"
    )
    text = f"{method} cross-validation against {settings.negatives:,} {others.lower()} records."
    if settings.negatives_are_random:
        text += " Precision depends on their number, and any relevant ones among them count as mistakes."
    figures = Figures(
        [
            (f"{answer.roc_area:.4f} ± {answer.roc_standard_error:.4f}", "ROC area, with its standard error"),
            (f"{answer.average_precision:.3f}", "Average precision"),
            (f"{answer.break_even:.3f}", "Break-even point"),
            (f"{answer.prevalence:.3g}", "Precision by chance"),
        ]
    )
    roc = Plot(
        "ROC curve",
        share_axis("False positive rate"),
        share_axis("Recall"),
        [
            Series("Held-out records", plots.roc.x, plots.roc.y),
            Series("Chance", [0, 1], [0, 1], "dashed", "plain"),
        ],
    )
    marks = [
        Series("11-point interpolated", _TENTHS, answer.interpolated_precision, "dots", "second"),
        Series("Chance", [0, 1], [answer.prevalence] * 2, "dashed", "plain"),
    ]
    scores = densities(
        plots.relevant_density, plots.irrelevant_density, others, "Break-even", answer.break_even_score
    )
    rows = [
        (percent(recall), Bar(value))
        for recall, value in zip(_TENTHS, answer.interpolated_precision, strict=True)
    ]
    eleven = Table(["Recall", "Interpolated precision"], rows, 0)
    return ReportSection(
        "Validation",
        text,
        [[figures], [roc, precision_recall(plots.precision_recall, marks)], [scores, eleven]],
    )


def _retrieval(test: Retrieval) -> ReportSection:
    text = (
        f"Trained on the {test.trained_on:,} examples from before {test.split_date}, and looking for the "
        f"{test.sought:,} later ones among {test.records:,} later records. Only examples count as relevant."
    )
    if test.unused:
        text += f" Left out, with no date or one past the end: {test.unused:,}."
    last = test.by_rank[-1]
    shown = [("Ranking", at) for at in test.by_rank if at is last or at.rank in _ROUND_RANKS]
    if test.query:
        text += f" {_verdict(test.query, last)}"
        shown += [("Ranking", test.query.ranking)] if test.query.ranking else []
        shown = sorted({at.rank: (name, at) for name, at in shown}.values(), key=lambda row: row[1].rank)
        shown.append((f"Query: {test.query.query}", test.query.whole))
    rows = [
        [name, f"{at.rank:,}", f"{at.found:,}", f"{at.precision:.3f}", f"{at.recall:.3f}"]
        for name, at in shown
    ]
    table = Table(["", "Records read", "Found", "Precision", "Recall"], rows)
    return ReportSection(
        "Retrieval test", text, [[_by_rank(test, "recall"), _by_rank(test, "precision")], [table]]
    )


def _verdict(query: QueryResult, last: AtRank) -> str:
    finds = f"The query finds {query.whole.found:,} in {query.whole.rank:,} hits"
    if query.rank_to_match is None:
        return f"{finds}; the ranking finds only {last.found:,} in its top {last.rank:,}."
    return (
        f"{finds}; the ranking finds as many in its top {query.rank_to_match:,}."
        if query.whole.found
        else f"{finds}."
    )


def _by_rank(test: Retrieval, measure: str) -> Plot:
    ranks = [at.rank for at in test.by_rank]
    series = [Series("Ranking", ranks, [getattr(at, measure) for at in test.by_rank])]
    if test.query and (hits := test.query.whole).rank:
        read = [*(rank for rank in ranks if rank < hits.rank), hits.rank]
        values = [hits.recall * rank / hits.rank if measure == "recall" else hits.precision for rank in read]
        series += [
            Series("Query", read, values, colour="second"),
            Series("", read[-1:], values[-1:], "dots", "second"),
        ]
    end = max(line.x[-1] for line in series)
    return Plot(
        f"{measure.title()} by rank", Axis("Records read", 1, end, "log"), share_axis(measure.title()), series
    )


def _comparison(comparison: Comparison) -> ReportSection:
    outcomes = comparison.outcomes
    headings = ["Variant", "Average precision", "ROC area", "Break-even"]
    rows: list[list[str | Bar]] = [
        [
            o.variant,
            Bar(o.average_precision),
            f"{o.roc_area:.4f} ± {o.roc_standard_error:.4f}",
            f"{o.break_even:.3f}",
        ]
        for o in outcomes
    ]
    if outcomes[0].selected is not None:
        headings += ["Features", "Aggressiveness"]
        for row, outcome in zip(rows, outcomes, strict=True):
            row += [f"{outcome.selected:,}", _aggressiveness(outcome.occurring, outcome.selected)]
    best = max(range(len(outcomes)), key=lambda row: outcomes[row].average_precision)
    text = "On the same records and folds. The best average precision is marked."
    text = f"Variants of the {comparison.model} model. {text}" if comparison.model else text
    return ReportSection(
        f"{_COMPARED[comparison.aspect]} compared", text, [[Table(headings, rows, marked=best)]]
    )


def _aggressiveness(occurring: int | None, selected: int | None) -> str:
    return f"{occurring / selected:,.1f}" if occurring and selected else "–"


def _features(answer: Evaluation) -> ReportSection:
    features, histogram = answer.features, answer.plots.weights
    text = f"Trained on all the examples, the scan weighs {features.selected:,} features."
    if features.base is not None:
        text = (
            f"On all the folds, the model selects {features.selected:,} of {features.occurring:,} features "
            f"(aggressiveness {_aggressiveness(features.occurring, features.selected)}). "
            f"Its base score is {features.base:.2f} and its prior log odds are {features.prior:.2f}."
        )
    rows = [
        [k.term, k.type, f"{k.weight:.2f}", f"{k.examples:,}", f"{k.records:,}"] for k in features.keywords
    ]
    table = Table(["Keyword", "Type", "Weight", "Examples", "Others"], rows, 2)
    if not histogram.counts:
        return ReportSection("Features", text, [[table]])
    plot = Plot(
        "Feature weights",
        Axis("Weight", histogram.edges[0], histogram.edges[-1]),
        Axis("Features", 0, 1.05 * max(histogram.counts)),
        [Series("", histogram.edges, histogram.counts, "bars")],
    )
    return ReportSection("Features", text, [[plot, table]])


def _settings(answer: Evaluation) -> ReportSection:
    settings = answer.settings
    facts = [
        (
            "Model",
            ", ".join(
                filter(
                    None,
                    (
                        settings.model,
                        settings.smoothing,
                        "" if settings.second_stage else "first stage alone",
                    ),
                )
            ),
        ),
        ("Feature types", ", ".join(settings.feature_types)),
        ("Examples", f"{len(settings.examples):,} relevant, {len(settings.irrelevant):,} irrelevant"),
        ("Seed", str(settings.seed)),
        ("Snapshot", f"{settings.snapshot}, with {settings.records:,} records"),
    ]
    return ReportSection("Settings", rows=[[Facts(facts)]])
