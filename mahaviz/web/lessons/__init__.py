"""The lessons of Learn, in order."""

from mahaviz.web.lessons import breakdown, breaking, cutoff, distance, failures, search

LESSONS = {
    "Distance": [distance.PROBES],
    "Whitening": [distance.WHITENING],
    "One point": [breaking.ONE_POINT],
    "Masking": [breaking.MASKING, breaking.HBK],
    "The search": [search.LUCKY, search.UNLUCKY],
    "Breakdown": [breakdown.BREAKDOWN, breakdown.SUPPORT],
    "Failures": [failures.FEW_ROWS, failures.TIGHT, failures.TWO_MODES, failures.CURVED],
    "Cut-off": [cutoff.CUTOFF],
}
STEPS = [step for steps in LESSONS.values() for step in steps]
