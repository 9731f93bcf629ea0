"""The lessons of Learn, in order."""

from mahaviz.web.learn.lessons import (
    breakdown,
    cutoff,
    distance,
    failures,
    masking,
    one_point,
    real_data,
    search,
    whitening,
    wrong_cells,
)

LESSONS = {
    "Distance": [distance.PROBES],
    "Whitening": [whitening.WHITENING],
    "One point": [one_point.ONE_POINT],
    "Masking": [masking.MASKING, masking.HBK],
    "The search": [search.LUCKY, search.UNLUCKY],
    "Breakdown": [breakdown.BREAKDOWN, breakdown.SUPPORT],
    "Failures": [failures.FEW_ROWS, failures.TIGHT, failures.TWO_MODES, failures.CURVED],
    "Cut-off": [cutoff.CUTOFF],
    "Real data": [real_data.REAL_DATA],
    "Wrong cells": [wrong_cells.WRONG_CELLS],
}
STEPS = [step for steps in LESSONS.values() for step in steps]
