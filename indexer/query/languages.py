"""The languages of PubMed's records: MARC code and name."""

from indexer.text import name_key

_TABLE = """
afr Afrikaans; alb Albanian; amh Amharic; ara Arabic; arm Armenian; aze Azerbaijani; ben Bengali; bos Bosnian;
bul Bulgarian; cat Catalan; chi Chinese; cze Czech; dan Danish; dut Dutch; eng English; epo Esperanto;
est Estonian; fin Finnish; fre French; geo Georgian; ger German; gla Scottish Gaelic; gre Greek, Modern;
heb Hebrew; hin Hindi; hrv Croatian; hun Hungarian; ice Icelandic; ind Indonesian; ita Italian; jpn Japanese;
kin Kinyarwanda; kor Korean; lat Latin; lav Latvian; lit Lithuanian; mac Macedonian; mal Malayalam; mao Maori;
may Malay; mul Multiple Languages; nor Norwegian; per Persian; pol Polish; por Portuguese; pus Pushto;
rum Romanian; rus Russian; san Sanskrit; slo Slovak; slv Slovenian; spa Spanish; srp Serbian; swe Swedish;
tha Thai; tur Turkish; ukr Ukrainian; und Undetermined; urd Urdu; vie Vietnamese; wel Welsh
"""

LANGUAGES = {entry.strip()[:3]: entry.strip()[4:] for entry in _TABLE.split(";")}
_CODES = {name_key(name): code for code, name in LANGUAGES.items()} | {"greek": "gre"}


def language_code(text: str) -> str:
    """The code for a language's name. Anything else is taken to be a code already."""
    return _CODES.get(name_key(text), name_key(text))
