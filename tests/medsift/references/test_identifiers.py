import pytest

from medsift.references.identifiers import NotAPmidError, find_dois, read_pmid


@pytest.mark.parametrize(
    "value",
    [
        *(
            "12345678",
            " 12345678 ",
            "12345678.0",
            "12345678,00",
            "1.2345678E7",
            "1,2345678E+07",
            "12345678.2",
        ),
        *("1.234567800000e+07", "12,345,678", "12.345.678", "12 345 678", "12\xa0345\xa0678", "12'345'678"),
        *("12,345,678.00", "PMID: 12345678", "pmid12345678", '="12345678"', "'12345678", "12345678[pmid]"),
        *("PUBMED 12345678,EMBASE 643589775", "https://pubmed.ncbi.nlm.nih.gov/12345678/", "012345678"),
    ],
)
def test_spellings_of_a_pmid(value):
    assert read_pmid(value) == 12345678


@pytest.mark.parametrize(
    "value",
    [
        *("WOS:000282053100002", "CN-00778158", "rayyan-42924189", "PMC7026692", "L2029880245", "-5", "3.5"),
        *("EMBASE 643589775", "2021-94054-001", "1234567890", "1.23E+07", "1.234567E7", "1E+07", "9" * 5000),
    ],
    ids=lambda value: value[:20],
)
def test_other_numbers_are_not_pmids(value):
    with pytest.raises(NotAPmidError):
        read_pmid(value)


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("doi: 10.1000/abc.", "10.1000/abc"),
        ("(https://doi.org/10.1016/S0140-6736(20)30183-5).", "10.1016/S0140-6736(20)30183-5"),
        ("http://dx.doi.org/10.1000%2Fa%3Cb%3E", "10.1000/a<b>"),
        ("10.1002/(SICI)1(199)1:1<1::AID-A>3.0.CO;2-#", "10.1002/(SICI)1(199)1:1<1::AID-A>3.0.CO;2-#"),
        ("10.1000/j.ﬁeld–2020\u200b.1", "10.1000/j.field-2020.1"),
        ("10.1000/1&lt;9::AID&amp;gt;3", "10.1000/1<9::AID>3"),
        ("https://publisher.example/doi/10.1000/abc/full?from=feed", "10.1000/abc"),
    ],
)
def test_dois_lose_what_surrounds_them(text, doi):
    assert find_dois(text) == [doi]
