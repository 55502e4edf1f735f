from medsift.searching.facets import facets
from medsift.searching.search import search
from medsift.searching.show import Accession, Funding, NamedSubstance, show
from tests.support.records import article, library_of


def test_substances_grants_and_data_banks(tmp_path):
    chemicals = (
        "<ChemicalList><Chemical><RegistryNumber>0</RegistryNumber>"
        "<NameOfSubstance>Receptors, Opioid</NameOfSubstance></Chemical></ChemicalList>"
    )
    support = (
        "<DataBankList><DataBank><DataBankName>ClinicalTrials.gov</DataBankName><AccessionNumberList>"
        "<AccessionNumber>NCT01</AccessionNumber></AccessionNumberList></DataBank></DataBankList>"
        "<GrantList><Grant><GrantID>R01</GrantID><Agency>NIDA</Agency><Country>US</Country></Grant></GrantList>"
    )
    library = library_of(
        tmp_path / "data", [article(1, in_article=support, in_citation=chemicals), article(2)]
    )
    record = show(library, 1)
    assert record.substances == [NamedSubstance(name="Receptors, Opioid", registry_number=None)]
    assert record.grants == [Funding(id="R01", acronym="", agency="NIDA", country="US")]
    assert record.data_banks == [Accession(bank="ClinicalTrials.gov", number="NCT01")]
    [[value]] = [facet.values for facet in facets(library).facets if facet.name == "substance"]
    assert (value.count, search(library, value.clause).count) == (1, 1)
