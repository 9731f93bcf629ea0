"""Column names: making them unique, and what their words suggest about a column."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from itertools import dropwhile

_THINGS = (
    "invoice|order|ticket|account|acct|record|serial|patient|customer|client|employee|member"
    "|student|subject|participant|respondent|sample|specimen|case|claim|policy|receipt"
    "|transaction|tracking|reference|ref|part|item|article|card|badge|accession|booking|contract"
    "|pupil|document|user|run"
)
# Their numbers are ids even where they repeat.
_PARTIES = (
    "vendor|vend|supplier|merchant|merch|payee|customer|cust|client|kunden|lieferanten|account|acct"
    "|card|employee|patient|subject|member|invoice|inv|order|part|item|product|artikel|personal"
)
_RESULTS = (
    r"(mahaviz_)*((classical|robust)_(distance|p_value)|(?P<common>verdict|reason|flagged|rank"
    r"|q_value))( \(\d+\))?"
)


class Hint(Enum):
    """Patterns for the words of a name, in lower case with single spaces."""

    ALWAYS_ID = (
        rf"^id |(zip ?(code|\d)?|\b({_PARTIES}) ?(id|no|nr|num|number|nummer)"
        r"|\b(id|plz|postcode|postal|postleitzahl|phone|barcode|ean|upc|gtin|isbn|sku|mrn|ssn|imei)"
        r"|(?<!lines of )\bcode|코드|우편번호)$"
    )
    ID_IF_DISTINCT = (
        r"(\b(idx|key)|nummer|번호|순번|연번|학번|사번)$"
        rf"|(^|\b(?=\w+ n))({_THINGS}) ?(no|nr|num|number)?$"
        r"|^(no|nr|idno|idnum|obs|observation|seqn"
        r"|(user|pat|patient|cust|customer|subj|subject|p|u)id)$"
    )
    PARTY = r"^(vendor|vend|supplier|merchant|payee|customer|account|card|patient|subject)$"
    NUMBER = r"\b(no|nr|num|number|numéro|número|serial)$"  # of a record, or of things counted
    ROW_NUMBER = r"^(|index|row|rownames|row names|column 1|unnamed 0|(index )?level 0)$"
    QUANTITY = (
        r"\b(amount|price|cost|income|salary|wage|pay|revenue|sales|profit|assets|budget|balance"
        r"|gdp|cap|value|total|count|population|pop|size|bytes|weight|mass|area|volume|length"
        r"|distance|views|reads|rating|score|age|frequency|hz|usd|eur|gbp|krw|number of"
        r"|(cell|copy) number)\b|금액|가격|매출|소득|인구|점수|면적|umsatz|betrag|preis"
    )
    DATE = r"\b(?<!to )(date|datetime|timestamp|datum)\b|날짜|일자|일시"
    TIME = r"\b(time|epoch|ts|at|created|updated|zeit)$|시각|시간$"
    TIME_ALONE = (
        r"^((local|utc|log|sample|record) )?(time|zeit|heure|hora|시간|時刻|时间)( \w{2,4})*$"
    )
    HOURS = (
        r"\b(hours?|hrs?|h|hh? mm(?! ss)|stunden|std|heures|horas|sleep|overtime|shift)\b"
        r"|arbeitszeit|근무"
    )
    CLOCK = (
        r"\b(clock|at|timestamp|time of day|uhrzeit)$"
        r"|^(start|end|arrival|departure)( time)?$|시각"
    )
    ELAPSED = r"^(t|time|step|tick|cycle|hours?|minutes?|seconds?|days?|weeks?|elapsed)\b|시간$"
    VISIT = r"\b(t|time|visit|wave|period|session|occasion|age|(day|week|month|year)s?)\b|시점"
    SPECTRAL = (
        r"\b(wave ?(length|number)s?|lambda|λ|raman shift|2 ?theta|m z|wellenlänge)\b"
        r"|^(nm|cm 1|ppm)$|파장"
    )
    YEAR = r"\b(year|yr|jahr|année|año)\b|연도|년도"
    CATEGORY = (
        r"\b(class|group|cluster|category|type|label|target|species|cultivar|variety|batch|site"
        r"|region|treatment|machine|line|operator|shift|lot|plant|factory|arm|cohort|ward|station"
        r"|version|store|branch|team|supplier|maschine|gruppe)( (no|nr|number))?$"
        r"|그룹|설비|호기|라인"
    )
    TRUTH = r"truth|outlier|anomal|fraud|defect|fault|이상"
    COMMENT = r"\b(comments?|notes?|remarks?|description|memo|bemerkung|kommentar)\b|비고|메모"

    def fits(self, name: str) -> bool:
        return bool(re.search(self.value, name_words(name)))


@lru_cache(maxsize=256)
def name_words(name: str) -> str:
    """'patientID' and 'Patient_id' both give 'patient id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def named_like_id(name: str, distinct: bool) -> bool:
    """Whether whole numbers under this name are ids, whatever their values."""
    return Hint.ALWAYS_ID.fits(name) or (distinct and Hint.ID_IF_DISTINCT.fits(name))


def result_columns(names: Iterable[str]) -> set[str]:
    """The columns that a download from mahaviz added to a table."""
    found = [match for name in names if (match := re.fullmatch(_RESULTS, name))]
    # A common word before the first distance names a column of the user's own.
    return {match[0] for match in dropwhile(lambda match: match["common"], found)}


def unique_names(names: Iterable[str]) -> list[str]:
    """Name a nameless column by its place, and number the repeats of a name."""
    given = [name or f"column {place}" for place, name in enumerate(names, 1)]
    reserved, repeats = set(given), dict.fromkeys(given, 0)
    unique = []
    for name in given:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name} ({repeats[name]})" in reserved:
            repeats[name] += 1
        unique.append(name if repeats[name] == 1 else f"{name} ({repeats[name]})")
    return unique


def tidy_name(text: str) -> str:
    """A header cell on one line, with composed letters, as a user would type it."""
    visible = text.replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())
