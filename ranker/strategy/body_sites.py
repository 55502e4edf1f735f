"""Parts of the body, which authors name by a Latin or Greek adjective as often as by the noun.

MeSH's entry terms leave the adjectives out, and they share no stem with their nouns.
"""

_TABLE = """
Bone and Bones: bone skeletal osseous
Brain: brain cerebral intracerebral intracranial cerebrovascular
Breast: breast mammary
Colon: colon colonic colorectal
Eye: eye ocular intraocular ophthalmic
Heart: heart cardiac myocardial coronary
Intestines: intestine intestinal bowel gut
Kidney: kidney renal
Liver: liver hepatic
Lung: lung pulmonary
Ovary: ovary ovarian
Pancreas: pancreas pancreatic
Prostate: prostate prostatic
Retina: retina retinal
Skin: skin cutaneous dermal
Spine: spine spinal vertebral
Spleen: spleen splenic
Stomach: stomach gastric
Thorax: thorax thoracic chest
Tooth: tooth dental
Urinary Bladder: bladder vesical
Uterus: uterus uterine intrauterine
"""
SITE_WORDS = {row.partition(": ")[0]: row.partition(": ")[2].split() for row in _TABLE.strip().split("\n")}
SITE_OF_WORD = {word: heading for heading, words in SITE_WORDS.items() for word in words}
