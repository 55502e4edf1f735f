"""What each kind of term finds, on records written for the purpose."""

import shutil

import pytest

from indexer.search.compile import compile_query
from indexer.search.hits import matching_pmids
from medsift.data.mesh import load_mesh
from medsift.library import Library
from tests.support.mesh import write_descriptors, write_mesh
from tests.support.records import add, article, library_of


def listed(outer, inner, *values):
    return f"<{outer}>{''.join(f'<{inner}>{value}</{inner}>' for value in values)}</{outer}>"


def author(last, fore, initials, *affiliations, extra=""):
    name = f"<LastName>{last}</LastName><ForeName>{fore}</ForeName><Initials>{initials}</Initials>"
    return name + extra + "".join(listed("AffiliationInfo", "Affiliation", text) for text in affiliations)


def substance(name, number="0"):
    return listed(
        "ChemicalList",
        "Chemical",
        f"<RegistryNumber>{number}</RegistryNumber><NameOfSubstance>{name}</NameOfSubstance>",
    )


BOOK = """<PubmedBookArticle><BookDocument><PMID>9</PMID><Book>
<Publisher><PublisherName>Test Press</PublisherName></Publisher><BookTitle>Gene Notes</BookTitle>
<AuthorList Type="editors"><Author><LastName>Adam</LastName><Initials>MP</Initials></Author></AuthorList>
<CollectionTitle>Rare series</CollectionTitle><Isbn>978-0-12</Isbn></Book>
<ArticleTitle>A chapter</ArticleTitle></BookDocument></PubmedBookArticle>"""
ORCID = "<Identifier>https://orcid.org/0000-0002-1825-0097</Identifier>"
RECORDS = [
    article(
        1,
        "β-Blockers in naïve children",
        "Pain of the left hip. A tumour grew.",
        date="2019-06-15",
        mesh=["*Asthma/drug therapy", "Aged, 80 and over"],
        authors=["Smith JA", "van der Berg P"],
        journal="The Lancet",
        issn="0140-6736",
        doi="10.1016/S0140(19)1-5",
        in_citation=listed("KeywordList", "Keyword", "red wine", "white bread")
        + substance("Aspirin", "R16CO5Y76E"),
        in_article=listed("PublicationTypeList", "PublicationType", "Randomized Controlled Trial"),
    ),
    article(
        2,
        "Hip pain after a heart attack",
        date="2020-01",
        authors=["Jones B", "Smith J"],
        mesh=["Asthma, Exercise-Induced/therapy", "Myocardial Infarction/prevention & control"],
        in_citation=substance("plateletumab"),
        in_article=listed("ArticleDate", "Year", "2018") + "<VernacularTitle>Douleur</VernacularTitle>",
    ),
    article(
        3,
        "Tumors of a child with myocardial infarction",
        date="2021",
        mesh=["Sibling Disease"],
        journal="Health & Place",
        revised="2022-03-04",
        in_article=listed(
            "AuthorList",
            "Author",
            author(
                "Smith",
                "John Andrew",
                "JA",
                "Johns Hopkins, Baltimore",
                "School of Public Health",
                extra=ORCID,
            ),
            "<CollectiveName>Lung Study Group</CollectiveName>",
        ),
    ),
    BOOK,
]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return library_of(tmp_path_factory.mktemp("tags") / "data", RECORDS)


@pytest.fixture(scope="module")
def with_mesh(bare, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mesh")
    library = Library(shutil.copytree(bare.path, folder / "data"))
    load_mesh(library, write_mesh(folder))
    return library


def found(library, query):
    snapshot = library.snapshot()
    hits = matching_pmids(snapshot, query).tolist()
    assert matching_pmids(snapshot, compile_query(snapshot, query).details).tolist() == hits
    return hits


def notices(library, query):
    return compile_query(library.snapshot(), query, check_hits=True).notices


CASES = {
    "beta blockers[ti] AND naive[ti] AND β-blocker*": [1],
    "hip pain[tiab]": [2],
    "children pain[tiab] OR wine white[tiab] OR therapy aged[tw] OR baltimore school[ad]": [],
    '"hip pain"[tiab:~2]': [2],
    '"hip pain"[tiab:~3]': [1, 2],
    '"hip left pain"[tiab:~2]': [1],
    '"hip left pain"[tiab:~1]': [],
    '"pain pain"[tiab:~5]': [],
    '"wine white"[tiab:~10] OR "wine white"[tiab:~11] OR "hopkins health"[ad:~1000]': [],
    '"hopkins baltimore johns"[ad:~45]': [3],
    "tumo*r*[tiab]": [1, 3],
    '"lef* hip"[ab]': [1],
    "tumor": [1, 3],
    '"tumor"': [],
    "child AND the tumors": [1, 3],
    "red wine[ot] AND drug therapy[tw]": [1],
    "douleur[tt] AND douleur NOT douleur[tw]": [2],
    "lung study[cn]": [3],
    "smith j[au]": [1, 2, 3],
    '"smith j"[au]': [2],
    "Smith J.A.[au]": [1, 3],
    "john smith[au] AND smith, john a[fau] AND john smith": [3],
    "van der berg[lastau] AND smi*[1au] AND van der berg p": [1],
    "smith[lastau]": [2, 3],
    "0000-0002-1825-0097[auid]": [3],
    "lancet[jour] AND 0140-6736[ta] AND lanc*[tiab]": [],
    "lancet[jour] AND 0140-6736[ta] AND the lanc*[jo]": [1],
    "health and place[ta]": [3],
    "english[la] AND eng[la] AND english[filter] AND medline[sb]": [1, 2, 3],
    "2018[dp] AND 2020[dp] AND 2018[epdat] AND 2020[ppdat]": [2],
    "2019[dp]": [1],
    "2019/06/16:2021/01/01[dp]": [2, 3],
    "2022/03[lr]": [3],
    "hasabstract AND haskeyword": [1],
    "10.1016/s0140(19)1-5 AND 10.1016/S01*[doi]": [1],
    "3 1 77": [1, 3],
    "2:9[pmid] NOT 3[uid]": [2, 9],
    "NOT smith[au]": [9],
    "gene notes[book] AND adam m[ed] AND 978012[isbn] AND test press[pubn] AND rare series[ti]": [9],
    "R16CO5Y76E[rn] AND aspirin[nm] AND aged, 80 and over[mh]": [1],
    "asthma[mh:noexp] AND asthma/dt AND dt[sh] AND asthma/drug therapy[majr]": [1],
    "asthma*[mh]": [1, 2],
    "prevention and control[sh]": [2],
    "myocardial infarction/therapy[mh:noexp]": [],
}
# Without MeSH, and with it.
VOCABULARY_CASES = {
    "asthma[mh]": ([1], [1, 2]),
    "respiratory tract diseases[mh]": ([], [1, 2, 3]),
    "respiratory tract diseases[majr]": ([], [1]),
    "bronchial asthma[mh:noexp]": ([], [1]),
    "asthma/therapy": ([], [1, 2]),
    "asthma/therapy[mh:noexp]": ([], []),
    "therapy[sh]": ([2], [1, 2]),
    "pharmacotherapy[sh:noexp]": ([], [1]),
    "clinical trial[pt]": ([], [1]),
    "clinical trial[pt:noexp]": ([], []),
    "PLT-101[nm] AND PLT-101": ([], [2]),
    "acetylsalicylic acid[nm]": ([], [1]),
    "antiplatelet agents[pa]": ([], [1, 2]),
    "antiplatelet agents": ([], [1, 2]),
    '"Diseases Category"[Mesh]': ([], [1, 2, 3]),
    "exp asthma/th or zebra.ti.": ([], [2]),
    "80andover[Filter] AND excludepreprints[Filter] AND hasabstract[text]": ([1], [1]),
    "heart attack": ([2], [2, 3]),
    "oldest old children": ([], [1]),
    '"oldest old" OR oldest ol*': ([], []),
    "Therapy/Broad[filter]": ([], [1]),
}


@pytest.mark.parametrize(("query", "hits"), CASES.items())
def test_terms(bare, with_mesh, query, hits):
    assert found(bare, query) == found(with_mesh, query) == hits


@pytest.mark.parametrize(("query", "hits"), VOCABULARY_CASES.items())
def test_what_the_vocabulary_adds(bare, with_mesh, query, hits):
    assert (found(bare, query), found(with_mesh, query)) == hits


@pytest.mark.parametrize(
    "query", ["asthma[mh] OR asthma[majr]", "therapy[sh]", "asthma/dt[mh:noexp] OR dt[sh]"]
)
def test_missing_explosion_is_said_once(bare, with_mesh, query):
    [notice] = notices(bare, query)
    assert notice.kind == "no_vocabulary"
    assert "explosion" in notice.message
    assert notices(with_mesh, query) == []


def test_an_unknown_heading_gets_near_matches(bare, with_mesh):
    [notice] = notices(with_mesh, "hip OR heart atack/therapy[majr:noexp]")
    assert (notice.kind, notice.position) == ("unknown_heading", 7)
    assert notice.suggestions == ('"Myocardial Infarction/therapy"[majr:noexp]',)
    assert notices(bare, "astma[mh:noexp]")[-1].suggestions == ("asthma[mh:noexp]",)


def test_terms_with_no_hits_and_dropped_words_are_named(bare):
    query = "pain hip[ti] OR hip pain[ti] OR (pain of zebras) OR 1950[dp]"
    assert [notice.message for notice in notices(bare, query)] == [
        '"pain hip"[ti] has no hits.',
        "Common words were left out: of. Quotes keep them.",
        "“zebras” has no hits.",
        "1950[dp] has no hits.",
    ]


def test_search_details(with_mesh):
    compiled = compile_query(with_mesh.snapshot(), "heart attack AND asthma[mh]")
    assert compiled.details == (
        '("Myocardial Infarction"[mh] OR "Myocardial Infarction"[all] OR ("heart"[all] AND "attack"[all]))'
        " AND asthma[mh]"
    )
    assert compiled.translations[1].note == "Asthma and 1 narrower"


def test_an_open_library_notices_newly_loaded_mesh(bare, tmp_path):
    library = Library(shutil.copytree(bare.path, tmp_path / "data"))
    assert found(library, "asthma[mh]") == [1]
    load_mesh(Library(library.path), [write_mesh(tmp_path / "nlm")[0].parent])
    assert found(library, "asthma[mh]") == [1, 2]


def test_a_renamed_heading_is_found_by_its_identifier(with_mesh, tmp_path):
    library = Library(shutil.copytree(with_mesh.path, tmp_path / "data"))
    old = article(4, mesh=["Wheezing Disease"]).replace("<DescriptorName", '<DescriptorName UI="D001249"')
    add(library, [old])
    assert found(library, "asthma[mh:noexp]") == found(library, "wheezing disease[mh:noexp]") == [1, 4]
    add(library, deleted=[4])
    assert found(library, "wheezing disease[mh:noexp]") == []


def test_an_action_covers_narrower_actions_and_its_own_heading(tmp_path):
    entries = [
        ("D1", "Analgesics", "D27.1", [], ""),
        ("D2", "Opioids", "D27.1.1", [], ""),
        ("D3", "Morphine", "D03.1", [], "D2"),
    ]
    names = ["Morphine", "Analgesics", "Water"]
    library = library_of(tmp_path / "data", [article(n, mesh=[name]) for n, name in enumerate(names, 1)])
    load_mesh(library, [write_descriptors(tmp_path / "desc.xml", entries)])
    assert found(library, "analgesics[pa]") == found(library, "analgesics") == [1, 2]
    assert found(library, "opioids[pa]") == [1]


def test_pubmeds_name_for_a_republished_record(tmp_path):
    link = '<CommentsCorrections RefType="CorrectedandRepublishedIn"/>'
    records = [
        article(1, in_citation=f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>"),
        article(2),
    ]
    assert found(library_of(tmp_path / "data", records), "hascorrectedrepublishedin") == [1]


@pytest.mark.parametrize("line", ["exp {}/", "*{}/dt, th", "{}.sh."])
def test_a_near_match_keeps_the_syntax_of_an_ovid_line(with_mesh, line):
    query = f"1. {line.format('Heart Atack')}\n2. wheez$.tw.\n3. 1 or 2"
    notice = next(each for each in notices(with_mesh, query) if each.suggestions)
    mended = query[: notice.position] + notice.suggestions[0] + query[notice.end :]
    assert mended == query.replace("Heart Atack", "Myocardial Infarction")
