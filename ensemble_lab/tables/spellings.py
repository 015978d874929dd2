"""How people write gaps, truth values, numbers and dates.

Each reader takes distinct texts, and returns those that it can read under each convention.
"""

import re
import unicodedata
import warnings
from statistics import mode

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

Ways = dict[str | bool, pd.Series]

GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", r"\N"]
GAPS += ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"]
# Among labels these may mean something: "None" is a fine answer to "which garage?".
GAPS_AMONG_NUMBERS = {"-", "--", "–", "—", ".", "..", "na", "n/a", "n.a.", "nan", "null"}
GAPS_AMONG_NUMBERS |= {"none", "missing", "unknown"}
BOOLEANS = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "vero"], True),
    **dict.fromkeys(["false", "falsch", "faux", "falso"], False),
}

CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF"
PLAIN = re.compile(r"[-+]?(0|[1-9]\d{3,}|\d+(?!\.\d{3}$))(\.\d*)?([eE][-+]?\d{1,2})?", re.ASCII)
DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)(?P<last_sign>-?)"
    r"(?P<after> ?[%$€£¥₹₩₽]| ?°[CF]?| (?:[^\W\d_]|/){1,8}[23]?|[kmc]?[gm]|ml)?"
)
DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d\d)*([,' ]\d{3})+)(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?([eE][-+]?\d+)?"),
}

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR = re.compile(r"\d{4}")
YEAR_FIRST = re.compile(r"\d{4}([-/.]\d\d?[-/.]\d\d?([ T].*)?|-(0[1-9]|1[0-2])|\d{4}T\d{4,6}Z?)")
YEAR_LAST = re.compile(
    r"(\d\d?[-/]\d\d?[-/]|\d\d\.\d\d\.|\d\d?\. ?\d\d?\. ?(?=\d{4}))(\d\d){1,2}(,? .*)?"
)
NAMED_MONTH = re.compile(
    rf"([a-z]+,? )?(\d\d?(st|nd|rd|th|\.)?[- /]?{MONTH},?[- /]?(\d\d){{1,2}}"
    rf"|{MONTH}[- ](\d\d?(st|nd|rd|th)?,? )?\d{{4}})(,? .*)?",
    re.IGNORECASE,
)


def read_numbers(text: pd.Series) -> tuple[Ways, str]:
    """The numbers under each decimal mark, and a remark on their unit."""
    found: dict[str, dict[int, float]] = {mark: {} for mark in DIGITS}
    units = {}
    for at, value in text.items():
        if PLAIN.fullmatch(value):  # most cells, so it pays to be quick
            for mark in DIGITS:
                if mark == "." or "." not in value:
                    found[mark][at] = float(value)
            continue
        value = unicodedata.normalize("NFKC", value).translate(str.maketrans("−–’", "--'"))
        in_brackets = value.startswith("(") and value.endswith(")")
        if not (parts := DRESSED.fullmatch(value[1:-1] if in_brackets else value)):
            continue
        negative = in_brackets or "-" in parts.group("sign", "late_sign", "last_sign")
        if unit := (parts["before"] or "").strip() + (parts["after"] or "").strip():
            units[at] = unit
        # $1,200 and £1,200 are not amounts with three decimals.
        is_dollars = unit in ("$", "£") and re.fullmatch(r"\d+,\d{3}", parts["digits"])
        for mark in DIGITS:
            if DIGITS[mark].fullmatch(parts["digits"]) and not (mark == "," and is_dollars):
                number = float(re.sub(rf"[^\deE+\-{mark}]", "", parts["digits"]).replace(",", "."))
                found[mark][at] = (-number if negative else number) / (100 if unit == "%" else 1)
    # 500 g is no number among kilograms, nor is 2 million among bare figures.
    read = {at: units.get(at, "") for numbers in found.values() for at in numbers}
    if money := [unit for unit in units.values() if re.fullmatch(CURRENCY, unit)]:
        currency = mode(money)  # people leave this out, and mean the same
        read = {at: unit or currency for at, unit in read.items()}
    usual = mode(read.values()) if read else ""
    odd = [at for at, unit in read.items() if unit != usual]
    ways: Ways = {}
    for mark, numbers in found.items():
        values = pd.Series(numbers, dtype=float)
        ways[mark] = values[np.isfinite(values) & ~(values.index.isin(odd) & (values != 0))]
    return ways, f"read as numbers, without the unit {usual!r}." if usual[:1].isalpha() else ""


def read_dates(text: pd.Series) -> tuple[Ways, str]:
    """The dates with the day first and with the month first, and a remark on short years."""

    def like(pattern: re.Pattern[str]) -> pd.Series:
        return text[np.array([bool(pattern.fullmatch(value)) for value in text], bool)]

    named, unclear = like(NAMED_MONTH), like(YEAR_LAST)
    clear = pd.concat([parse_dates(like(YEAR_FIRST)), parse_dates(named)])
    leading = pd.Series({at: int(re.split(r"\D", value)[0]) for at, value in unclear.items()})
    ways: Ways = {}
    for way in [True, False]:
        dates = parse_dates(unclear, way)
        # pandas swaps day and month when it must, which would hide the file's true order.
        as_asked = (dates.dt.day if way else dates.dt.month) == leading.reindex(dates.index)
        ways[way] = pd.concat([clear, dates[as_asked]])
    dates = max(ways.values(), key=len)
    short = [at for at, value in pd.concat([unclear, named]).items() if not YEAR.search(value)]
    if (guessed := dates[dates.index.isin(short)]).empty:
        return ways, ""
    at = guessed.idxmax()  # a wrong century shows in the latest, as a birth in 2055
    return ways, f"years have two digits, and {text[at]!r} was put in {dates[at].year}."


def parse_dates(text: pd.Series, dayfirst: bool = False) -> pd.Series:
    """Those that are dates. Times with an offset become UTC."""
    dates = pd.Series(pd.NaT, text.index, "datetime64[us]")
    if text.empty:
        return dates
    with warnings.catch_warnings(action="ignore"):  # of a swapped day, which the caller checks
        # One format for all is quick. Whatever it leaves is read value by value.
        for form in [guess_datetime_format(text.iloc[0], dayfirst) or "mixed", "mixed"]:
            left = text[dates.isna()]
            read = pd.to_datetime(left, format=form, dayfirst=dayfirst, errors="coerce", utc=True)
            dates[left.index] = read.dt.tz_localize(None).dt.as_unit("us")
    return dates.dropna()
