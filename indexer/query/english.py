"""The little English that untagged words need: stop words, plurals, and British and American spellings."""

import re

_STOP_WORDS = """
a about again all almost also although always among an and another any are as at be because been before being
between both but by can could did do does done due during each either enough especially etc for found from
further had has have having here how however i if in into is it its itself just kg km made mainly make may mg
might ml mm most mostly must nearly neither no nor obtained of often on our overall perhaps pmid quite rather
really regarding seem seen several should show showed shown shows significantly since so some such than that
the their theirs them then there therefore these they this those through thus to upon various very was we were
what when which while with within without would
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())  # PubMed's list

_IRREGULAR = """
child children, man men, woman women, mouse mice, louse lice, foot feet, tooth teeth, goose geese,
person people, calf calves, leaf leaves, life lives, wife wives, midwife midwives, datum data, medium media,
bacterium bacteria, serum sera, ovum ova, atrium atria, septum septa, cilium cilia, epithelium epithelia,
mycobacterium mycobacteria, diverticulum diverticula, curriculum curricula, spectrum spectra,
criterion criteria, phenomenon phenomena, mitochondrion mitochondria, ganglion ganglia,
spermatozoon spermatozoa, fungus fungi, nucleus nuclei, stimulus stimuli, locus loci, focus foci,
bacillus bacilli, bronchus bronchi, embolus emboli, thrombus thrombi, calculus calculi, alveolus alveoli,
glomerulus glomeruli, meniscus menisci, nevus nevi, uterus uteri, villus villi, genus genera, corpus corpora,
streptococcus streptococci, staphylococcus staphylococci, larva larvae, vertebra vertebrae, alga algae,
formula formulae, fistula fistulae, sequela sequelae, index indices, matrix matrices, cortex cortices,
appendix appendices, varix varices, testis testes, axis axes, virus viruses, fetus fetuses, sinus sinuses,
gas gases, lens lenses, bias biases, headache headaches, niche niches, calorie calories,
mosquito mosquitoes, potato potatoes, tomato tomatoes
"""
_PAIRS = [pair.split() for pair in _IRREGULAR.split(",")]
_PLURALS = dict(_PAIRS)
_SINGULARS = {plural: singular for singular, plural in _PAIRS}
# Their last letter makes no plural, and the word without it means something else.
_INVARIABLE = frozenset(
    ("aid", "aids", "ards", "sars", "mers", "sids", "new", "news", "series", "species", "caries", "rabies")
)

# British, then American. Each is tried in both directions.
_SPELLINGS = """
haem hem, aemi emi, paed ped, oedem edem, oesoph esoph, oestr estr, anaesth anesth, gynaec gynec,
aetiol etiol, faec fec, foet fet, caesar cesar, coeliac celiac, rrhoea rrhea, pnoea pnea, leuc leuk,
sulph sulf, tumour tumor, colour color, behaviour behavior, labour labor, odour odor, flavour flavor,
centre center, fibre fiber, litre liter, titre titer, ageing aging, isation ization, randomis randomiz,
hospitalis hospitaliz, personalis personaliz, generalis generaliz, localis localiz, standardis standardiz,
counselling counseling, modelling modeling, signalling signaling, labelling labeling, defence defense,
aluminium aluminum, programme program
"""
_SWAPS = [pair.split() for pair in _SPELLINGS.split(",")]
_HISSING = re.compile(r"(?:ss|x|z|ch|sh)$")


def forms(word: str) -> list[str]:
    """A folded word, then its other number and its other spellings. Some of them may be no words at all."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()) or word in STOP_WORDS:
        return [word]
    found = [word, *other_number(word)]
    for british, american in _SWAPS:
        old, new = (british, american) if british in word else (american, british)
        if old in word:
            found += [form.replace(old, new) for form in found]
    return list(dict.fromkeys(found))


def other_number(word: str) -> list[str]:
    """The plurals of a singular, or the singulars of a plural."""
    if word in _INVARIABLE:
        return []
    if word in _SINGULARS:
        return [_SINGULARS[word]]
    if word in _PLURALS:
        return [_PLURALS[word], word + ("es" if word[-1] in "sx" else "s")]
    if word.endswith("sis"):
        return [word[:-2] + "es"]
    if word.endswith("is"):
        return []
    if word.endswith("us") or _HISSING.search(word):
        return [word + "es"] + ([word + "s"] if word.endswith("ch") else [])
    if not word.endswith("s"):
        return [word[:-1] + "ies"] if word[-1] == "y" and word[-2] not in "aeiou" else [word + "s"]
    return _singulars(word) if len(word) > 3 else []


def _singulars(word: str) -> list[str]:
    if word.endswith("ies") and len(word) > 4:
        return [word[:-3] + "y"]
    if (
        word.endswith("es")
        and (_HISSING.search(word[:-2]) or word.endswith("iruses"))
        and not word.endswith("zes")
    ):
        return [word[:-2]]
    if word.endswith(("oses", "yses", "eses", "stases")) and len(word) > 6:
        return [word[:-2] + "is", word[:-1]]
    return [word[:-1]]
