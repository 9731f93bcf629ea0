import numpy as np
import pytest

from mahaviz import analyze
from mahaviz.findings import answer, headline, table_test
from mahaviz.findings.headline import threshold_words, which_rows
from mahaviz.findings.methods import methods_paragraph
from mahaviz.findings.papers import references
from mahaviz.notices import phrases as words


@pytest.mark.parametrize(
    ("value", "text"),
    [(2.7162, "2.72"), (-0.5, "−0.5"), (12345.6, "12,346"), (1e-7, "1e-07"), (np.nan, "–")],
)
def test_numbers(value, text):
    assert words.number(value) == text


def test_counts_and_lists():
    assert [words.counted(n) for n in (0, 1, 1200)] == ["no rows", "1 row", "1,200 rows"]
    assert words.listed("abc") == "a, b and c"
    assert words.listed("abcde", most=2) == "a, b and 3 more"
    assert threshold_words("calibrated", 0.025) == "1 false alarm in 40 normal rows"


def test_hbk_in_words(hbk_path):
    hbk = analyze(hbk_path)
    assert headline(hbk) == "Robust distances flag 14 rows; classical distances miss 12 of them."
    assert answer(hbk) == "14 rows stand out."
    assert [which_rows(hbk.robust), which_rows(hbk.classical)] == [
        "Rows 1–14. ",
        "Rows 12 and 14. ",
    ]
    assert "does hold outliers" in table_test(hbk)


def test_a_clean_table_is_called_clean():
    clean = analyze(np.random.default_rng(0).uniform(size=(100, 2)), alpha=1e-4)
    assert headline(clean) == "Neither distance flags any of the 100 rows."
    assert "looks clean" in table_test(clean)


def test_the_methods_paragraph_follows_the_run():
    X = np.random.default_rng(0).normal(size=(103, 3))
    X[:3, 0] = np.nan
    text = methods_paragraph(analyze(X, None, 0.01, "chi2", 0.75, "deterministic"))
    for part in ("n = 100", "p = 3", "h = 75", "DetMCD", "chi2", "alpha = 0.01", "3 rows were"):
        assert part in text
    assert [paper.split(",")[0] for paper in references(text)] == [
        "Benjamini",
        "Hubert",
        "Rousseeuw",
    ]
