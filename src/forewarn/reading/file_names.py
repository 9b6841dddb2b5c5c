"""The firm or the period that the name of a file, a folder or a sheet gives."""

import re

_FILE_WORDS = re.compile(
    r"\.[a-z]{3,7}$|balance|sheet\d*|income|cash|flows?|statements?|financials?|annual|ratios"
    r"|资产负债表|利润表|现金流量表|主要财务指标",
    re.I,
)


def firm_in(name: str) -> str:
    """The code in the name of a sheet, or of its file or folder."""
    parts = name.split("/")[::-1]
    codes = (re.search(r"(?<!\d)\d{6}(?!\d)", part) for part in parts[:2])
    stems = (_FILE_WORDS.sub("", part).strip(" _-") for part in parts)
    stem = next(filter(None, stems), stem_of(name))
    return next((code[0] for code in codes if code), stem)


def stem_of(name: str) -> str:
    return re.sub(r"\.[a-z]{3,7}$", "", name.rpartition("/")[2], flags=re.I)


def period_in(name: str) -> str | None:
    stamp = r"(?<!\d)(?:19|20)\d\d(?:-?(?:03-?31|06-?30|09-?30|12-?31)|Q[1-4])?(?![\d-]\d|\d)"
    found = re.findall(stamp, name.rpartition("/")[2], re.I)
    return found[0] if len(found) == 1 else None
