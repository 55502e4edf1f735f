"""Words that stand for one another in any name, but share no long stem.

Most are a noun and its Latin or Greek adjective. MeSH's entry terms leave the adjectives out.
"""

_BODY_SITES = """
abdomen abdominal, artery arterial, bladder vesical, bone osseous, brain cerebral intracerebral intracranial,
breast mammary, colon colonic, eye ocular ophthalmic, heart cardiac, intestine bowel gut, joint articular,
kidney renal, liver hepatic, lung pulmonary, muscle muscular, nerve neural, nose nasal, ovary ovarian,
pancreas pancreatic, pelvis pelvic, prostate prostatic, rectum rectal, retina retinal, skin cutaneous dermal,
spine spinal, spleen splenic, stomach gastric, thorax thoracic chest, tooth dental, uterus uterine,
vein venous, vessel vascular
"""
_EQUIVALENTS = """
adolescent adolescence teenager, child childhood pediatric, elderly geriatric, newborn neonate neonatal,
mother maternal, pregnancy pregnant, nurse nursing, anxiety anxious, bleeding hemorrhage, diet dietary,
image imaging, cancer carcinoma neoplasm tumor malignancy, obesity obese, smoking smoker, surgery surgical,
virus viral, inhibitor inhibition blocker blockade antagonist
"""

BODY_SITES = [row.split() for row in _BODY_SITES.split(",")]
EQUIVALENTS = BODY_SITES + [row.split() for row in _EQUIVALENTS.split(",")]
