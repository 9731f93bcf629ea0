"""Which notices a page shows unasked."""

from mahaviz.notices import (
    adaptive,
    columns,
    context,
    exact_fit,
    fit,
    reading_layout,
    reading_values,
)
from mahaviz.notices.dependent_rows import SerialDependence
from mahaviz.notices.notice import Notice

# These tell of a step that is seldom wrong, or repeat what the flagged rows' reasons say.
_FOR_THE_RECORD = (
    adaptive.EmptyRows,
    adaptive.OutsideRange,
    adaptive.ScoredWithGaps,
    adaptive.TooWideForMCD,
    columns.ConstantColumn,
    columns.ConstantColumns,
    columns.EmptyColumns,
    context.UniformRespondents,
    exact_fit.BrokenRelation,
    exact_fit.DependentColumn,
    exact_fit.DependentColumns,
    fit.HugeDistance,
    reading_layout.LongComments,
    reading_layout.SideNote,
    reading_layout.StackedNames,
    reading_layout.TotalRows,
    reading_values.ConvertedColumn,
    reading_values.DeclaredMissing,
    reading_values.LongTexts,
    reading_values.OtherDecimalMark,
    reading_values.TwoValuedColumns,
    *reading_values.ABOUT_THE_TABLE,
)


def could_change_answer(notice: Notice) -> bool:
    """Whether the user has something to decide, on which the flagged rows depend."""
    match notice:
        case SerialDependence():
            return notice.dated or notice.named  # other rows may only be sorted
        case reading_values.TextColumn():
            return notice.numbers > len(notice.rows)
        case fit.FewRows():
            return notice.n < notice.needed
    return not isinstance(notice, _FOR_THE_RECORD)
