"""The notices about what was set aside before the search."""

from collections.abc import Iterator, Sequence

import numpy as np

from mahaviz.model.exact_fit.structure import Structure
from mahaviz.notices import Notice, RowList
from mahaviz.notices import exact_fit as kinds
from mahaviz.notices.columns import TOLD_APART, leave_out
from mahaviz.stats.sampling import Rows


def structure_notices(
    structure: Structure, columns: Sequence[str], axes: Sequence[str], rows: Rows
) -> Iterator[Notice]:
    """`columns` and `axes` name the input's columns, and `rows` places its rows in the table."""
    if structure.copies:
        yield _repeated_rows(structure, rows)
    dependent = [found.relation.equation(axes) for found in structure.dependent]
    if len(dependent) > TOLD_APART:
        yield kinds.DependentColumns(tuple(equation.target for equation in dependent))
    else:
        for equation in dependent:
            yield (kinds.DependentColumn if equation.terms else kinds.NearlyConstant)(equation)
    columns, axes = ([names[j] for j in structure.kept] for names in (columns, axes))
    n, fitted = len(rows), bool(structure.free)
    ties = [found for found in structure.relations if not found.strict]
    for found in structure.relations:
        equation = found.relation.equation(axes)
        remedies = leave_out([columns[found.relation.target]], columns)
        if found.strict:
            yield kinds.BrokenRelation(equation, n, RowList(rows[found.off]), remedies=remedies)
        elif len(ties) <= TOLD_APART:
            kind = kinds.Tie if n - found.off_count >= structure.h else kinds.MinorityTie
            yield kind(equation, n, found.off_count, fitted, remedies=remedies)
    if len(ties) > TOLD_APART:
        yield kinds.Ties(
            tuple(found.relation.equation(axes) for found in ties),
            tuple(1 - found.off_count / n for found in ties),
            fitted,
            remedies=leave_out([columns[found.relation.target] for found in ties], columns),
        )


def _repeated_rows(structure: Structure, rows: Rows) -> Notice:
    counts = tuple(int(np.count_nonzero(equal)) for equal in structure.copies)
    firsts = RowList(rows[[equal.argmax() for equal in structure.copies]])
    p = len(structure.kept)
    on_a_plane = sum(counts[:p]) >= (len(rows) + p + 1) // 2
    return (kinds.RepeatedOnPlane if on_a_plane else kinds.RepeatedRows)(firsts, counts, len(rows))
