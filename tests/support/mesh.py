"""A small vocabulary in the layout of NLM's three MeSH files."""

from xml.sax.saxutils import escape

from medsift.data.mesh import load_mesh

# Identifier, name, tree numbers, entry terms, pharmacological actions.
DESCRIPTORS = [
    ("D012140", "Respiratory Tract Diseases", "C08", [], ""),
    ("D001249", "Asthma", "C08.127.108", ["Asthmas", "Bronchial Asthma"], ""),
    ("D001250", "Asthma, Exercise-Induced", "C08.127.108.110", ["Exercise-Induced Asthma"], ""),
    ("D000001", "Sibling Disease", "C08.127.1080", [], ""),
    ("D009203", "Myocardial Infarction", "C14.280.647.500 C23.550.513", ["Heart Attack"], ""),
    ("D000369", "Aged, 80 and over", "M01.060.116.100.080", ["Oldest Old"], ""),
    ("D001241", "Aspirin", "D02.455.426", ["Acetylsalicylic Acid"], "D010975"),
    ("D010975", "Platelet Aggregation Inhibitors", "D27.505.954", ["Antiplatelet Agents"], ""),
    ("D016430", "Clinical Trial", "V03.175.250", [], ""),
    ("D016449", "Randomized Controlled Trial", "V03.175.250.500", [], ""),
]
QUALIFIERS = [
    ("Q000628", "therapy", "Y11", ["treatment"], ""),
    ("Q000188", "drug therapy", "Y11.020", ["pharmacotherapy"], ""),
    ("Q000517", "prevention & control", "Y11.040", [], ""),
]
SUPPLEMENTARY = [("C000001", "plateletumab", "", ["PLT-101"], "D010975")]


def _record(element, ui_tag, name_tag, ui, name, numbers, terms, actions):
    # As in NLM's files, the identifier and name of another record occur deeper down.
    referred = "".join(
        f"<PharmacologicalAction><DescriptorReferredTo><DescriptorUI>{action}</DescriptorUI>"
        "<DescriptorName><String>Another Record</String></DescriptorName>"
        "</DescriptorReferredTo></PharmacologicalAction>"
        for action in actions.split()
    )
    tree = "".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers.split())
    listed = "".join(f"<Term><String>{escape(term)}</String></Term>" for term in (name, *terms))
    return (
        f"<{element}><PharmacologicalActionList>{referred}</PharmacologicalActionList>"
        f"<{ui_tag}>{ui}</{ui_tag}><{name_tag}><String>{escape(name)}</String></{name_tag}>"
        f"<TreeNumberList>{tree}</TreeNumberList>"
        f"<ConceptList><Concept><TermList>{listed}</TermList></Concept></ConceptList></{element}>\n"
    )


def _write(path, element, prefix, entries):
    records = "".join(_record(element, f"{prefix}UI", f"{prefix}Name", *entry) for entry in entries)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0"?>\n<{element}Set>\n{records}</{element}Set>\n', encoding="utf-8")
    return path


def write_descriptors(path, entries=DESCRIPTORS):
    return _write(path, "DescriptorRecord", "Descriptor", entries)


def write_mesh(folder):
    return [
        write_descriptors(folder / "desc2026.xml"),
        _write(folder / "qual2026.xml", "QualifierRecord", "Qualifier", QUALIFIERS),
        _write(folder / "supp2026.xml", "SupplementalRecord", "SupplementalRecord", SUPPLEMENTARY),
    ]


def with_mesh(library):
    load_mesh(library, write_mesh(library.path.with_name("mesh-files")))
    return library
