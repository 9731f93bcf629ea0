"""The correlations that differ most between two estimates."""

from mahaviz.analysis.moments import Comparison
from mahaviz.figures.style import (
    COLOURS,
    PLAIN,
    SYMBOLS,
    Chart,
    axis,
    blank,
    category_axis,
    dots,
    figure,
    line,
    short,
)
from mahaviz.notices.phrases import number

_MOST_PAIRS = 12


def correlations(
    comparison: Comparison, labels: tuple[str, str] = ("classical", "robust")
) -> Chart:
    pairs, names = comparison.pairs[:_MOST_PAIRS], comparison.names
    if not pairs:
        return blank("One column has no correlations")
    before, after = (
        [float(side.correlations[pair]) for pair in pairs]
        for side in (comparison.before, comparison.after)
    )
    places = list(range(len(pairs)))
    links = line(
        [x for ends in zip(before, after, strict=True) for x in (*ends, None)],
        [y for place in places for y in (place, place, None)],
        PLAIN,
    )
    ends = [
        dots(x, places, COLOURS[side], SYMBOLS[side], 10, name=label, hovertemplate="%{x:.2f}")
        for x, side, label in zip((before, after), COLOURS, labels, strict=True)
    ]
    i, j = pairs[0]
    how = "Each line joins one pair of columns' two correlations, largest change first."
    if len(pairs) < len(comparison.pairs):
        how += f" {len(pairs)} of {len(comparison.pairs):,} pairs are shown."
    return Chart(
        f"{names[i]} and {names[j]} correlate {number(round(before[0], 2))} ({labels[0]})"
        f" or {number(round(after[0], 2))} ({labels[1]})",
        figure(
            [links, *ends],
            xaxis=axis("Correlation", range=[-1.06, 1.06]),
            yaxis=category_axis(
                [f"{short(names[i], 16)} × {short(names[j], 16)}" for i, j in pairs]
            ),
        ),
        how,
    )
