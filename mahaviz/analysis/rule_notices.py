"""Say what was set aside before the MCD search, and how it is scored."""

from collections.abc import Iterator, Sequence

import numpy as np

from mahaviz.analysis.rules import Rule
from mahaviz.analysis.structure import Structure
from mahaviz.analysis.wording import TOLD_APART, axis_names, choices, figure, leave_out, names
from mahaviz.notices import Notice, Worded
from mahaviz.notices.phrases import counted, listed, numbered, quoted
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows


def structure_notices(structure: Structure, selection: Selection, scored: Mask) -> Iterator[Notice]:
    numbers, axes = np.flatnonzero(scored), axis_names(selection)
    if structure.copies:
        yield _copies(structure, numbers)
    if len(structure.dependent) > TOLD_APART:
        gone = [axes[rule.target] for rule in structure.dependent]
        message = f"{len(gone)} columns are left out, as they copy or sum others: {choices(gone)}."
        yield Worded("dependent_column", message)
    else:
        yield from (_dependent(rule, axes) for rule in structure.dependent)
    columns = [selection.columns[j] for j in structure.kept]
    axes = [axes[j] for j in structure.kept]
    ties = [rule for rule in structure.rules if not rule.strict]
    for rule in structure.rules:
        if rule.strict:
            message = _broken(rule, axes, scored)
        elif len(ties) <= TOLD_APART:
            message = _tie(rule, axes) + _how([axes[rule.target]], structure)
        else:
            continue
        exact = rule.strict or len(numbers) - rule.off_count >= structure.h
        code = "exact_fit" if exact else "common_value"
        yield Worded(code, message, leave_out([columns[rule.target]], columns))
    if len(ties) > TOLD_APART:
        told = listed((f"{equation(r, axes)} in {1 - r.off.mean():.0%}" for r in ties), len(ties))
        message = f"{len(ties)} columns are tied in many rows: {told}.{_zero_question(ties)}"
        message += _how([axes[rule.target] for rule in ties], structure)
        yield Worded("exact_fit", message, leave_out([columns[r.target] for r in ties], columns))


def equation(rule: Rule, axes: Sequence[str]) -> str:
    """'total = x1 + 2 × x2 - 5'."""
    parts = []
    for j in rule.terms:
        size = figure(abs(rule.slopes[j]), 4)
        parts.append((rule.slopes[j], axes[j] if size == "1" else f"{size} × {axes[j]}"))
    if rule.constant or not parts:
        parts.append((rule.constant, figure(abs(rule.constant), 6 if parts else 12)))
    right = "".join(f" {'-' if sign < 0 else '+'} {text}" for sign, text in parts)
    return f"{axes[rule.target]} = {'-' * (right[1] == '-')}{right[3:]}"


def _dependent(rule: Rule, axes: Sequence[str]) -> Notice:
    message = (
        f"Column {quoted(axes[rule.target])} is left out, as it adds nothing:"
        f" {equation(rule, axes)} in every row{_up_to(rule)}."
    )
    return Worded("dependent_column" if len(rule.terms) else "constant_column", message)


def _up_to(rule: Rule) -> str:
    return ", up to rounding" if rule.rounded else ""


def _obeyed(rule: Rule, axes: Sequence[str]) -> str:
    n = len(rule.off)
    return f"In {n - rule.off_count:,} of {n:,} rows, {equation(rule, axes)}{_up_to(rule)}."


def _broken(rule: Rule, axes: Sequence[str], scored: Mask) -> str:
    off = scored.copy()
    off[scored] = rule.off
    return (
        f"{_obeyed(rule, axes)} Only {numbered(off)} break{'s' * (rule.off_count == 1)} that rule,"
        " which is enough to be flagged: check for typos. The size of a break sets the row's"
        " distance, which can be very large. Other rows are judged by their distance as usual."
    )


def _tie(rule: Rule, axes: Sequence[str]) -> str:
    return (
        f"{_obeyed(rule, axes)} That leaves {counted(rule.off_count, 'row')}, too large a share to"
        f" be errors, so none is flagged merely for differing.{_zero_question([rule])}"
    )


def _zero_question(ties: Sequence[Rule]) -> str:
    values = {figure(rule.constant, 12) for rule in ties if not len(rule.terms)}
    if len(values) != 1:
        return ""
    value = values.pop()
    return (
        f" Does {value} mean missing? If so, empty those cells or leave the column out."
        if value == "0" or "99" in value or value == "-1"
        else f" Is {value} a limit of the scale, an effect of rounding, or a filler for missing?"
    )


def _how(tied: Sequence[str], structure: Structure) -> str:
    if not structure.free:
        return (
            " The MCD cannot be fitted to such ties, so the robust estimate comes from the rows"
            " that are not far out, with a spread wide enough for the usual other values."
        )
    return (
        f" The MCD is fitted without {names(tied)}, and then extended by regression, with a"
        " spread wide enough for the usual other values. The false-alarm rate is approximate."
    )


def _copies(structure: Structure, numbers: Rows) -> Notice:
    total = sum(int(rows.sum()) for rows in structure.copies)
    told = (
        f"row {numbers[rows.argmax()] + 1} appears {rows.sum():,} times"
        for rows in structure.copies
    )
    message = (
        f"{total:,} of {len(numbers):,} rows are repeated, identical copies of"
        f" {counted(len(structure.copies), 'row')}: {listed(told, len(structure.copies))}. The MCD"
        " would collapse onto them, so it counts each once, and then scores every row. If the"
        " copies are mistakes, such as defaults or a faulty join, remove the duplicates."
    )
    p = len(structure.kept)
    on_a_plane = (
        sum(int(rows.sum()) for rows in structure.copies[:p]) >= (len(numbers) + p + 1) // 2
    )
    return Worded("exact_fit" if on_a_plane else "repeated_rows", message)
