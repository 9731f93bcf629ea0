"""Rating words in English and Korean, such as "Strongly agree", as the steps of a scale."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

# Words are compared in lower case, without spaces or punctuation.
_STRONGLY = (
    "strongly|very|extremely|completely|totally|definitely|highly"
    "|매우|아주|전혀|정말|완전|적극|전적으로"
)
_SLIGHTLY = (
    "somewhat|slightly|fairly|mildly|rather|tendto|mostly|약간|다소|조금|대체로|별로|어느정도"
)
_NEITHER = "neutral|undecided|neither.*|보통(이다|임|입니다)?|중립|그저그렇다|그저그럼|반반"
# Scales with two poles: the words for the low one and for the high one.
_POLES = {
    "agreement": (
        "disagree|(그렇지|동의하지)않(다|음|는다|습니다|은편|는편)|아니다|아닌편|비동의|동의안함|반대(한다)?",
        "agree|그렇다|그렇습니다|그런편|그러함|동의(한다|함|합니다|하는편)?|찬성(한다)?",
    ),
    "satisfaction": (
        "(dis|un)satisfied|불만(족)?(한다|함|이다|스럽다|하는편)?|만족하지않(는다|음)",
        "satisfied|만족(한다|함|스럽다|하는편)?",
    ),
    "likelihood": ("unlikely", "likely"),
    "importance": ("unimportant|중요하지않(다|음)", "important|중요(하다|함|한편)?"),
    "ease": ("difficult|hard|어렵다|어려움", "easy|쉽다|쉬움"),
    "happiness": ("unhappy", "happy"),
    "support": ("oppose|disapprove|dislike", "support|favou?r|approve|like"),
    "accuracy": ("inaccurate|untrue", "accurate|true"),
    "height": ("low|낮다|낮음", "high|높다|높음"),
    "goodness": ("bad|나쁘다|나쁨|나쁜편", "good|좋다|좋음|좋은편"),
}
_PLAIN_POLES = ("agreement", "satisfaction")  # a scale even without "very" or "somewhat"
# Scales that rise from one end. A step that starts with "?" counts only where it occurs.
_RISING = {
    "frequency": (
        "never|전혀(없다|없음|안함|하지않는다)",
        "?almostnever|veryrarely",
        "rarely|seldom|거의(없다|없음|안함|하지않는다)|드물게",
        "sometimes|occasionally|(가끔|때때로)(있다|그렇다|한다)?",
        "often|frequently|fairlyoften|자주(있다|그렇다|한다)?",
        "?veryoften|veryfrequently|usually|mostofthetime|almostalways|매우자주",
        "?always|(항상|늘)(있다|그렇다|한다)?",
    ),
    "quality": (
        "?verypoor|terrible|매우미흡",
        "poor|미흡",
        "?belowaverage",
        "fair|average|acceptable|satisfactory|ok|보통",
        "?aboveaverage",
        "good|우수",
        "?verygood",
        "?excellent|매우우수",
    ),
    "degree": (
        "not(atall[a-z]*|[a-z]+atall)",
        "alittle(bit)?|slightly[a-z]*|notvery[a-z]+",
        "(moderately|somewhat)[a-z]*",
        "quiteabit|alot|very[a-z]*",
        "?extremely[a-z]*",
    ),
    "days": ("notatall", "severaldays", "morethanhalfthedays", "nearlyeveryday"),
}
_NO_ANSWER = (
    "(i)?do(nt|not)know|notsure|unsure|noopinion|noanswer|notapplicable|prefernotto[a-z]+|refused"
    "|(잘)?(모름|모르겠다|모르겠음)|무응답|해당(사항)?없음"
)
_NUMBERED = r"\(?(\d\d?)\s*[-=.):–]?\s*([^\W\d].*)|([^\W\d].*?)\s*\((\d\d?)\)"
_LONGEST = 60
_MIDDLE_UNSEEN = 50  # with this many answers and none in the middle, a scale has no middle


@dataclass(frozen=True)
class Scale:
    """A family of rating words, and the steps of it that a questionnaire offers."""

    family: str
    steps: tuple[int, ...] = ()  # rising; none if the answers carry their own numbers

    def value(self, text: str) -> float:
        """The rating from 1, or NaN for a text that is no step of this scale."""
        step = _steps(text).get(self.family)
        if step is None or not self.steps:
            return float("nan" if step is None else step)
        # A step that the scale was not seen to have lies between its neighbours.
        return sum(each < step for each in self.steps) + (1.0 if step in self.steps else 0.5)


def is_rating(text: str) -> bool:
    return bool(_steps(text))


def is_no_answer(text: str) -> bool:
    return bool(re.fullmatch(_NO_ANSWER, _plain(text)))


def find_scales(columns: Mapping[str, Mapping[str, int]]) -> dict[str, Scale]:
    """The scale of each column that holds ratings, given the count of each of its words.

    Columns of one family share their steps, so that one answer is one number in all of them.
    """
    seen: dict[str, list[int]] = {}
    families, answers = {}, dict.fromkeys([*_POLES, *_RISING, "numbered"], 0)
    for name, counts in columns.items():
        given = {text: count for text, count in counts.items() if not is_no_answer(text)}
        read = dict.fromkeys(answers, 0)
        for text, count in given.items():
            for family in _steps(text):
                read[family] += count
        family = "numbered" if read["numbered"] else max(read, key=read.__getitem__)
        if read[family] and read[family] >= 0.95 * sum(given.values()):
            families[name] = family
            answers[family] += read[family]
            seen.setdefault(family, []).extend(
                _steps(text)[family] for text in given if family in _steps(text)
            )
    scales = {f: _scale(f, steps, answers[f]) for f, steps in seen.items()}
    return {name: scale for name, family in families.items() if (scale := scales[family])}


def _scale(family: str, seen: Sequence[int], answers: int) -> Scale | None:
    """None if the words may as well name groups, as "low" and "high" do."""
    sizes = set(map(abs, seen))
    if len(set(seen)) < 3:
        return None
    if family == "numbered":
        return Scale(family)
    if family in _RISING:
        usual = (step for step, words in enumerate(_RISING[family]) if words[0] != "?")
        return Scale(family, tuple(sorted({*usual, *seen})))
    if not sizes & {1, 3} and family not in _PLAIN_POLES:
        return None
    sizes |= {3} | ({0} if answers < _MIDDLE_UNSEEN else set()) | (set() if 1 in sizes else {2})
    return Scale(family, tuple(sorted({sign * size for size in sizes for sign in (1, -1)})))


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", text).lower())


def _steps(text: str) -> dict[str, int]:
    """The step that a text is in each family that has it."""
    if len(text) > _LONGEST or not _any_rating().search(plain := _plain(text)):
        return {}
    if numbered := re.fullmatch(_NUMBERED, text):
        number, words = numbered[1] or numbered[4], numbered[2] or numbered[3]
        return {"numbered": int(number)} if _steps(words) else {}
    return {family: step for family, step, words in _vocabulary() if words.fullmatch(plain)}


@cache
def _any_rating() -> re.Pattern[str]:
    """A quick test that spares most other texts the whole vocabulary."""
    rising = (words.lstrip("?") for steps in _RISING.values() for words in steps)
    poles = (words for pair in _POLES.values() for words in pair)
    return re.compile(f"(?:{'|'.join([_NEITHER, 'medium|moderate', *poles, *rising])})(이다)?\\d*$")


@cache
def _vocabulary() -> list[tuple[str, int, re.Pattern[str]]]:
    entries = [(f, k, w.lstrip("?")) for f, steps in _RISING.items() for k, w in enumerate(steps)]
    for family, poles in _POLES.items():
        middle = {"height": "|medium|moderate|average", "goodness": "|fair|average|ok"}
        entries.append((family, 0, _NEITHER + middle.get(family, "")))
        for sign, words in zip((-1, 1), poles, strict=True):
            pole = f"(?:{words})"
            entries += [
                (family, 2 * sign, f"(moderately)?{pole}"),
                (
                    family,
                    sign,
                    f"({_SLIGHTLY}){pole}(이다)?|{pole}(somewhat|slightly|alittle|(?<=편)(이다)?)",
                ),
                (family, 3 * sign, f"({_STRONGLY}){pole}|{pole}(strongly|completely)"),
            ]
    return [(family, step, re.compile(words)) for family, step, words in entries]
