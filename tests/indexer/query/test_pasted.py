"""Strategies as they come from papers, PubMed's pages and its history file."""

import pytest

from indexer.query import QueryError, parse, to_text
from indexer.query.edit import add_clause

BOTH = "gout[ti] AND diet[ti]"
HISTORY = (
    "Search number,Query,Sort By,Filters,Search Details,Results,Time\r\n"
    '3,#1 AND #2,,,"x","1,204",10:02:11\r\n'
    '2,diet[ti],Most Recent,,"""diet""[Title]","80,311",10:01:40\r\n'
    '1,"""gout""[ti]",,,"""gout""[Title]",870,10:01:02\r\n'
)


def read(text):
    return to_text(parse(text).tree)


@pytest.mark.parametrize(
    "text",
    [
        "#1 gout[ti] 870\n#2 diet[ti] 80311\n#3 #1 AND #2 12",
        "1. gout[ti] (870)\n2. diet[ti] (80,311)\n3. #1 AND #2 (12)",
        "1) gout[ti] (n = 870)\n2) diet[ti] - 80 311 results\n3) #1 AND #2 = 12",
        "(1) gout[ti] [870]\n(2) diet[ti]: 80311\n(3) #1 AND #2 Results: 12",
        "1 gout[ti]\t870\t2021-05-03\n2 diet[ti]\t80.311\t2021-05-03\n3 #1 AND #2\t12\t2021-05-03",
        "gout[ti] 870\ndiet[ti] 80311\n#1 AND #2 12",
        "1. gout[ti]\n2. diet[ti]\n5. #1 AND #2",
        "1 gout[ti]\n2 diet[ti]\n5 #1 AND #2",
        "Condition\n#1 gout[ti]\n\nExposure\n#2 diet[ti]\n------\n#3 #1 AND #2\nSearched on 3 May 2021",
        "#\nQuery\nResults\n1\ngout[ti]\n870\n2\ndiet[ti]\n80,311\n3\n#1 AND #2\n12",
        "Search\tActions\tDetails\tQuery\tResults\tTime\n#3\t\t\t\nSearch: #1 AND #2\n12\t10:02:11\n"
        "#2\t\t\t\nSearch: diet[ti] Sort by: Most Recent\n80,311\t10:01:40\n"
        "#1\t\t\t\nSearch: gout[ti]\n870\t10:01:02",
        "#3\tAdd\tSearch #1 AND #2\t12\t10:02:11\n#2\tAdd\tSearch diet[ti]\t803\t10:01:40\n"
        "#1\tAdd\tSearch gout[ti]\t870\t10:01:02",
        'Recent queries in pubmed\nSearch,Query,Items found,Time\n#3,"Search #1 AND #2",12,10:02:11\n'
        '#2,"Search diet[ti]",803,10:01:40\n#1,"Search gout[ti]",870,10:01:02',
        "#1 gout[ti] 870 03/05/2021\n#2 diet[ti] 803 2021-05-03\n#3 #1 AND #2 12 3.5.2021",
        "#1 = gout[ti]\n#2 = diet[ti]\n#3 = #1 AND #2",
        "1# gout[ti]\n2# diet[ti]\n3# #1 AND #2",
        '1,gout[ti],870\n2,diet[ti],"80,311"\n3,#1 AND #2,12',
        "| # | Query | Hits |\n|---|---|--:|\n| 1 | gout[ti] | 8 |\n"
        "| 2 | diet[ti] | 9 |\n| 3 | #1 AND #2 | 3 |",
        "gout[ti] AND diet[ti]\t1,204",
        "Query,Results,Search number\ngout[ti],8,1\ndiet[ti],9,2\n#1 AND #2,3,3",
        HISTORY,
        HISTORY.partition("\n")[2],
        HISTORY.replace(",", ";"),
        HISTORY.replace(",", "\t").replace("1\t204", "1204").replace("80\t311", "80311"),
        "Search: gout[ti] AND diet[ti]",
        "Search: (gout[Title]) AND (diet[Title]) Sort by: Publication Date\n1,204 results",
        "gout[ti] AND diet[ti] (1,204 results)",
        "1. gout[ti] AND diet[ti]",
    ],
)
def test_only_the_searches_are_searched(text):
    assert read(text) == BOTH


def test_a_number_after_a_word_is_a_count_only_if_every_line_has_one():
    assert read("#1 covid 19 870\n#2 diet 803\n#3 #1 AND #2 12") == "covid 19 AND diet"
    assert read("#1 covid 19\n#2 trisomy 21\n#3 #1 AND #2") == "covid 19 AND trisomy 21"
    assert read("#1 covid 19\t870\n#2 trisomy 21\t5\n#3 #1 AND #2\t3") == "covid 19 AND trisomy 21"
    assert "searched as a word" in parse("#1 gout 870\n#2 diet\n#3 #1 AND #2 12").notices[0].message


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("gout Filters: Humans, English", "gout AND humans[sb] AND English[sb]"),
        ("Search: gout\nFilters: French, English", "gout AND (French[sb] OR English[sb])"),
        (
            "gout[ti] Filters: Clinical Trial, Phase III, Review, Adult: 19+ years, "
            "from 2010 – 2020 Sort by: Journal",
            'gout[ti] AND ("clinical trial, phase iii"[sb] OR review[sb]) AND alladult[sb] AND 2010:2020[dp]',
        ),
        ("gout Filters: in the last 5 years; Abstract", 'gout AND "last 5 years"[dp] AND fha[sb]'),
        (
            'Search number,Query,Filters,Results\n1,gout,"Humans, Female",5',
            "gout AND humans[sb] AND female[sb]",
        ),
        ("gout Filters applied: Humans. Clear all", "gout AND humans[sb]"),
        ("gout and/or diet", "gout and/or diet"),
        ("Vena cava filters: a review", "Vena cava filters: a review"),
        ('"2020/12/31 00:00":"3000/01/01 05:00"[Date - Entry]', "2020/12/31:3000/01/01[edat]"),
        ('"2020/12/31 09:30"[edat] : "2021/01/02 23:59"[edat]', "2020/12/31:2021/01/02[edat]"),
        ('hasabstract[text] OR "hasabstract"[All Fields]', "hasabstract OR hasabstract"),
        ("therapy[MeSH Subheadings] AND allchild[Filter]", "therapy[sh] AND allchild[sb]"),
        ("twinstudy[Filter] AND excludepreprints[Filter]", '"twin study"[sb] AND excludepreprints[sb]'),
        (
            "AB blood group OR MM patients OR TI alloy[ti] OR T1 N0",
            'AB blood group OR MM patients OR "TI alloy"[ti] OR T1 N0',
        ),
    ],
)
def test_filters_dates_and_flags(text, meant):
    assert read(text) == meant


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("1. gout\n2. diet\n2. food*\n3. #1 AND #2", "two lines numbered 2"),
        ("1 gout\n2 diet\n2 food*\n3 #1 AND #2", "two lines numbered 2"),
        ("#1 gout[ti]\npodagra[ti]\n#2 diet\n#3 #1 AND #2", "no number"),
        ("#1 gout\nExposure\n#2 diet\n#3 #1 AND #2", "no number"),
        ("#1 gout[ti]\n#2 diet\n#3 #1 AND 2", "Bare numbers"),
        ("gout[ti]\ndiet[ti]\n1 AND 2", "Bare numbers"),
        ("gout[ti] Filters: Humans, Martian", "Martian"),
        ("gout Filters: Free full text", "Full-text"),
        (HISTORY + "total,,,,,5,\r\n", "does not fit"),
        (HISTORY.partition("\n")[0], "holds no searches"),
        ("Search number,Results\n1,5", "holds no searches"),
        ('(MH "Gout+") OR TI uric acid', "CINAHL"),
        ("TI gout OR AB gout", "CINAHL"),
        ("S1 gout\nS2 diet\nS3 S1 AND S2", "CINAHL"),
        ("(hip OR knee) N3 pain", "CINAHL"),
        ("#1 MeSH descriptor: [Gout] explode all trees\n#2 diet", "Cochrane"),
        ("[mh gout]", "Cochrane"),
        ("'gout'/exp AND [humans]/lim", "Embase"),
        ("TITLE-ABS-KEY ( gout )", "Scopus"),
        ("hip W/3 pain", "Scopus"),
        ("TS=(gout AND diet)", "Web of Science"),
        ('MAINSUBJECT.EXACT("Gout") OR ti(gout)', "ProQuest"),
        ("TITLE:gout AND ABSTRACT:diet", "another database"),
    ],
)
def test_what_is_not_understood_is_refused(text, problem):
    with pytest.raises(QueryError, match=problem):
        parse(text)


@pytest.mark.parametrize("label", ["#{} ", "{}. "])
def test_a_mistake_is_reported_under_its_lines_own_number(label):
    rows = [label.format(n) + ("gout[nope]" if n == 25 else f"word{n}[ti]") for n in range(1, 31)]
    with pytest.raises(QueryError, match="line 25,") as caught:
        parse("My search\n\n" + "\n\n".join(rows))
    assert caught.value.line == 25


def test_a_notice_has_its_lines_own_number():
    assert [n.line for n in parse("#4 gout\n\n\n#7 #4 or diet").notices] == [7]


@pytest.mark.parametrize(
    "text",
    [
        HISTORY,
        "gout Filters: Humans",
        "gout.ti.",
        "gout.ti.\ndiet/\n1 or 2",
        "1 gout.ti. (5)\n2 limit 1 to humans (3)",
    ],
)
def test_a_filter_can_be_added_to_any_of_them(text):
    narrowed = add_clause(add_clause(text, "2020[dp]"), "review[pt]", exclude=True)
    assert read(narrowed).replace("(", "").replace(")", "") == (
        f"{read(text)} AND 2020[dp] NOT review[pt]".replace("(", "").replace(")", "")
    )


@pytest.mark.parametrize(
    "text",
    [
        f"PubMed (searched 3 May 2021)\n{BOTH}",
        f"PubMed: {BOTH}",
        f"PubMed\t{BOTH}\t1204",
        f"{BOTH} = 1204",
        f"{BOTH}\nNo filters applied",
        f"{BOTH}\nFilters: none",
        "Population: gout[ti]\nAND\nExposure: diet[ti]",
        "#1 Population: gout[ti]\n#2 Concept 2: diet[ti]\n#3 #1 AND #2",
        "Step 1: gout[ti]\nStep 2: diet[ti]\nStep 3: #1 AND #2",
        "# 1 gout[ti]\n# 2 diet[ti]\n# 3 (# 1 AND # 2)",
        "1# gout[ti]\n2# diet[ti]\n3# 1# AND 2#",
        "[1] gout[ti]\n[2] diet[ti]\n[3] #1 AND #2",
        "Ovid MEDLINE(R) ALL <1946 to May 03, 2021>\n\ngout.ti.\ndiet.ti.\n1 and 2",
        "1 gout.ti. 870 Advanced Display Results More\n2 diet.ti. 80311 Advanced Display Results More\n"
        "3 1 and 2 12 Advanced Display Results More",
        f"```text\n{BOTH}\n```",
        f"```csv\n{HISTORY}```",
        f"Appendix 1. Search strategy\n\n{BOTH}\nDate searched: 2021-05-03",
        "Concept 1: Gout\ngout[ti]\nAND\nExposure:\ndiet[ti]",
        "Search (gout[ti]) AND diet[ti]",
        f'Search: {BOTH}\n"gout"[Title] AND "diet"[Title]\nTranslations\ngout: "gout"[MeSH Terms] OR gouty',
        "#1 gout[ti] #2 diet[ti] #3 #1 AND #2",
        "#1 gout[ti]; #2 diet[ti]; #3 (#1 AND #2)",
        "1. gout[ti] 2. diet[ti] 3. #1 AND #2",
        "#1 gout[ti]\n#2 diet[ti]\n#3 Combine #1 AND #2",
    ],
)
def test_what_surrounds_a_copied_search_is_not_searched(text):
    assert read(text) == BOTH


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("gout[ti] OR\ntable salt[ti]", "gout[ti] OR table salt[ti]"),
        ("gout[ti] AND\nsearch\nstrategy[ti]", "gout[ti] AND search strategy[ti]"),
        ("https://pubmed.ncbi.nlm.nih.gov/399296/ https://www.ncbi.nlm.nih.gov/pubmed/17", "399296 17"),
        ("gout[ti]\nLimits: 2010-2022", "gout[ti] AND 2010:2022[dp]"),
    ],
)
def test_wrapped_terms_and_links_to_records_are_searched(text, same):
    assert read(text) == read(same)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A. gout[ti]\nB. diet[ti]\nC. A AND B", "named by letters"),
        ("#1 gout[ti]\n#2 #1 limited to English", "limit in words"),
        ("#1 gout[ti]\n#2 limit #1 to English", "limit in words"),
        ("#1 gout[ti]\n#2 diet[ti]\n#3 #1AND#2", "needs a space"),
        ("gout[ti]\nLanguage: English", "limit in words"),
        ("gout Field: Title", "old page"),
        ("gout (tiab)", "square brackets"),
        ("&quot;gout&quot;[ti]", "quotation mark"),
        ("gout AND jsubsetaim[text]", "journal subsets"),
        (
            "https://pubmed.ncbi.nlm.nih.gov/?term=gout%5Bti%5D+OR+diet&filter=lang.english&filter=years.2010-2020",
            r"gout\[ti\] OR diet Filters: english, from 2010 - 2020",
        ),
    ],
)
def test_what_is_no_search_word_is_named(text, message):
    with pytest.raises(QueryError, match=message):
        parse(text)


@pytest.mark.parametrize("operator", ["AND", "NOT"])
def test_an_operator_on_a_row_of_its_own_needs_brackets_round_the_blocks(operator):
    with pytest.raises(QueryError, match="whole rows") as refusal:
        parse(f"gout[ti] OR urate[ti]\n\n{operator}\n\ndiet[ti] OR food[ti]")
    meant = f"(gout[ti] OR urate[ti]) {operator} (diet[ti] OR food[ti])"
    assert refusal.value.corrected == meant
    assert read(meant.replace(f" {operator} ", f"\n{operator}\n")) == meant


def test_one_line_may_keep_its_number():
    assert read("#3 gout[ti] AND diet[ti]") == BOTH
    assert read("12 (gout adj3 diet).ti.") == read("(gout adj3 diet).ti.")
    with pytest.raises(QueryError, match="own number") as refusal:
        parse("#2 gout[ti] AND diet[ti]", ["a", "b"])
    assert refusal.value.corrected == BOTH


def test_a_comment_is_set_aside():
    assert read("# The disease\n(gout or urat*).ti.") == read("(gout or urat*).ti.")


@pytest.mark.parametrize("text", ["gout.ti,abb.", "(gout or urate).ti,abb."])
def test_a_misspelt_field_is_named(text):
    with pytest.raises(QueryError, match=r"field \.abb"):
        parse(text)
