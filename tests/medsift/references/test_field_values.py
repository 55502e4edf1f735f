"""The values of single fields, as particular databases and programs write them."""

import pytest

from tests.support.references import A, B, identifiers, read


@pytest.mark.parametrize(
    ("source", "issue", "pages"),
    [
        ("Tide Med. 9(no pagination), 2022. Article Number: e771. Date of Publication: 2022.", "", "e771"),
        ("Tide Med. 9(4) (no pagination), 2022. Article Number: 88. Date of Publication: 2022.", "4", "88"),
        ("Tide Med. 9(no pagination), 2022. Date of Publication: 2022.", "", ""),
        ("Tide Med. 9(4), 2022. Date of Publication: 2022.", "4", ""),
        ("Tide Med. 9(pp 2019-2024), 2022. Date of Publication: 2022.", "", "2019-2024"),
    ],
)
def test_a_year_in_ovids_source_is_no_page(source, issue, pages):
    [paper] = [each.paper for each in read(f'TI,SO\nTides,"{source}"\n')]
    assert (paper.year, paper.volume, paper.issue, paper.pages) == (2022, "9", issue, pages)


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("header", ["", "a/b,a/c,a/d,a/e\n"])
def test_a_doi_under_an_unknown_heading_keeps_to_its_cell(header, separator):
    text = (
        header + "Tide Med,10.5555/t.1,7,Cold water and pilots\nTide Med,10.5555/t.2,9,Warm water and crews"
    )
    assert identifiers(text.replace(",", separator)) == ["10.5555/t.1", "10.5555/t.2"]


@pytest.mark.parametrize(
    "signs",
    [
        (r"\textless{}", r"\textgreater{}"),
        (r"{\textless}", r"{\textgreater}"),
        ("$<$", "$>$"),
        (r"$\lt$", r"$\gt$"),
        (r"\textless ", r"\textgreater "),
        (r"\ensuremath{<}", r"\ensuremath{>}"),
    ],
)
def test_the_signs_in_a_doi_may_be_latex(signs):
    doi = "10.5555/(SICI)12(1998)4:3{}33::AID-T{}3.0.CO;2-B"
    assert identifiers(f"@article{{a, doi = {{{doi.format(*signs)}}}}}") == [doi.format("<", ">")]


def test_cnki_in_its_own_encoding():
    text = "RT Journal Article\nA1 王海;\nT1 冷水游泳对港口引航员血红蛋白的影响\n"
    text += "vo 3\nOP 7-9\n AB 目的观察冷水游泳的效果。\n"
    [paper] = [each.paper for each in read(text.encode("gbk"))]
    assert (paper.volume, paper.pages, paper.abstract) == ("3", "7-9", "目的观察冷水游泳的效果。")


def test_nan_in_json_is_an_empty_value():
    found = read(f'{{"pmid": {A}, "title": "NaN, \\"NaN\\"", "abstract": NaN}}\n{{"pmid": {B}}}')
    assert [(r.pmid, r.paper.title, r.paper.abstract) for r in found] == [(A, 'NaN, "NaN"', ""), (B, "", "")]
