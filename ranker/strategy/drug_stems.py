"""Classes of drugs, by the stems of their international nonproprietary names (INN).

MeSH's tree files drugs by their chemistry, so it cannot say that captopril and ramipril are two of a kind.
Its pharmacological actions can, but they may not be loaded, and they lag behind new drugs.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from indexer.text import words
from ranker.strategy.lexicon import Phrase

# The MeSH heading | what authors call the class | any stems, with a hyphen for the rest of a drug's name
_TABLE = """
Adrenal Cortex Hormones | corticosteroids, glucocorticoids | -methasone -nisolone -nisone -cortisone -sonide
    -metasone -ticasone
Adrenergic alpha-Antagonists | alpha blockers | -azosin -uzosin -ulosin -odosin
Adrenergic beta-Agonists | beta agonists, beta2 agonists | -buterol -meterol -moterol -caterol -butamol
Adrenergic beta-Antagonists | beta blockers, beta blockade, beta blocking | -olol -talol -dilol
Analgesics, Opioid | opioids, opiates | -morphine -norphine -orphone -orphanol -codone -codeine -fentanil
    -fentanyl -adol -thadone
Anesthetics, Inhalation | volatile anesthetics | -flurane
Anesthetics, Local | local anesthetics | -vacaine -docaine -locaine -rocaine -racaine -ticaine -zocaine
Angiotensin Receptor Antagonists | angiotensin receptor blockers | -sartan
Angiotensin-Converting Enzyme Inhibitors | ACE inhibitors, converting enzyme inhibitors | -pril -prilat
Anthelmintics | anthelmintics | -bendazole -antel -ermectin
Anti-Bacterial Agents | antibiotics | -cillin -oxacin -cycline -penem -thromycin -micin -planin -ezolid cef-
Anti-Inflammatory Agents, Non-Steroidal | NSAIDs, nonsteroidal anti-inflammatory | -profen -fenac -oxicam
    -coxib -metacin -methacin -proxen
Antibodies, Monoclonal | monoclonal antibodies | -mab
Anticoagulants | anticoagulants | -parin -xaban -gatran -irudin -parinux -farin -coumarol
Anticonvulsants | anticonvulsants, antiepileptics | -bamazepine -tiracetam -varacetam -gabalin -trigine -ytoin
Antidepressive Agents | antidepressants | -oxetine -triptyline -pramine -faxine -traline -talopram -cipran
Antiemetics | antiemetics | -setron -pitant
Antifungal Agents | antifungals | -conazole -fungin
Antineoplastic Agents | antineoplastics | -platin -taxel -rubicin -tecan -citabine -mustine -parib -zomib
Antipsychotic Agents | antipsychotics, neuroleptics | -peridol -speridone -iperidone -ozapine -nzapine
    -tiapine -piprazole -sidone -ulpride -promazine
Antiviral Agents | antivirals | -vir -vudine -virine -virin
Aromatase Inhibitors | aromatase inhibitors | -rozole -mestane
Barbiturates | barbiturates | -barbital
Benzodiazepines | benzodiazepines | -azepam -azolam
Calcium Channel Blockers | calcium channel blockers, calcium antagonists | -dipine -pamil -tiazem
Dipeptidyl-Peptidase IV Inhibitors | DPP-4 inhibitors | -gliptin
Diphosphonates | bisphosphonates | -dronate -dronic
Diuretics | diuretics | -thiazide -semide -etanide -talidone -thalidone
Endothelin Receptor Antagonists | endothelin receptor antagonists | -sentan -tentan
Estrogens | estrogens | -estradiol -estriol -estrone -bestrol
Fibric Acids | fibrates | -fibrate -fibrozil
Fibrinolytic Agents | thrombolytics | -teplase
Histamine H1 Antagonists | antihistamines | -astine -atadine -tirizine -enadine -astemizole -pheniramine
Histamine H2 Antagonists | H2 receptor antagonists, H2 blockers | -metidine -nitidine -motidine -atidine
Hydroxymethylglutaryl-CoA Reductase Inhibitors | statins, HMG-CoA reductase inhibitors | -vastatin
Hypoglycemic Agents | hypoglycemic agents, antidiabetic | -formin -glitazone -glinide -gliptin -gliflozin
    -glutide glib-ide glic-ide glim-ide glip-ide glyb-ide
Immune Checkpoint Inhibitors | immune checkpoint inhibitors, checkpoint inhibitors, PD-1 inhibitors,
    PD-L1 inhibitors, anti-PD-1, anti-PD-L1 |
Immunosuppressive Agents | immunosuppressants | -olimus -closporin -closporine
Leukotriene Antagonists | leukotriene receptor antagonists | -lukast
Muscarinic Antagonists | antimuscarinics, anticholinergics | -tropium -fenacin -terodine -clidinium
Neuromuscular Blocking Agents | neuromuscular blockers | -curonium -curium
Phosphodiesterase 5 Inhibitors | PDE5 inhibitors | -afil
Platelet Aggregation Inhibitors | antiplatelets | -grel -grelor -fiban
Progestins | progestogens | -gestrel -gesterone -gestone
Protein Kinase Inhibitors | kinase inhibitors | -tinib -rafenib -ciclib -lisib
Proton Pump Inhibitors | proton pump inhibitors | -eprazole -oprazole -aprazole -prazan
Selective Estrogen Receptor Modulators | selective estrogen receptor modulators | -oxifene -oxifen -mifene
Sodium-Glucose Transporter 2 Inhibitors | SGLT2 inhibitors | -gliflozin
Thiazolidinediones | thiazolidinediones, glitazones | -glitazone
Tryptamines | triptans | -triptan
"""
_SHORTEST_NAME = 7  # leaves out April and the like
_LOOKALIKES = frozenset({"anthracycline", "apomorphine", "atomoxetine", "vinblastine"})


@dataclass(frozen=True)
class DrugClass:
    heading: str
    title: str
    names: tuple[Phrase, ...]
    drug: re.Pattern[str]


def _read(row: str) -> DrugClass:
    heading, names, stems = (part.strip() for part in row.split("|"))
    title = names[0].upper() + names.split(", ")[0][1:]
    drug = re.compile("|".join(stem.replace("-", "[a-z]*") for stem in stems.split()))
    return DrugClass(heading, title, tuple(tuple(words(name)) for name in names.split(", ")), drug)


DRUG_CLASSES = {
    found.heading: found for found in map(_read, _TABLE.replace("\n    ", " ").strip().split("\n"))
}
_ANY_DRUG = re.compile("|".join(found.drug.pattern for found in DRUG_CLASSES.values()))


@lru_cache(maxsize=65_536)
def classes_of(word: str) -> tuple[str, ...]:
    """The headings of the classes that a drug's name puts it in."""
    if len(word) < _SHORTEST_NAME or word in _LOOKALIKES or not _ANY_DRUG.fullmatch(word):
        return ()
    return tuple(heading for heading, found in DRUG_CLASSES.items() if found.drug.fullmatch(word))
