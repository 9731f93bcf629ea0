import html
import re

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import mahaviz
from mahaviz import DataError, analyze
from mahaviz.report import render_report
from mahaviz.report.notebook import summary_html
from mahaviz.report.plots import KINDS, plot


@pytest.fixture(scope="module")
def hbk(hbk_path):
    return analyze(hbk_path)


# These need a truth, a wide table, given columns or subjects, and are tested with those.
SPECIAL = "precision-recall", "outlier-map", "leverage", "classical-leverage", "course"


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in SPECIAL])
def test_every_plot_is_a_titled_figure(hbk, kind):
    figure = plot(hbk, kind)
    assert isinstance(figure, Figure)
    assert figure.data
    assert re.search(r"\d", figure.layout.title.text)  # a finding, not a name
    assert figure.layout.title.subtitle.text


def test_a_plot_states_its_finding_and_can_explain_a_row(hbk):
    assert plot(hbk, "distance-distance").layout.title.text.startswith("12 rows are masked")
    assert "Row 14" in plot(hbk, "contributions").layout.title.text
    assert "Row 3" in plot(hbk, "contributions", 2).layout.title.text


@pytest.mark.parametrize(
    ("kind", "row", "cause"),
    [
        ("pie", None, "distance-distance"),
        ("contours", 75, "0 to 74"),
        ("precision-recall", None, "truth"),
    ],
)
def test_plots_that_cannot_be_drawn(hbk, kind, row, cause):
    with pytest.raises(DataError, match=cause):
        plot(hbk, kind, row)


def test_a_result_shows_its_finding_and_worst_rows(hbk):
    shown = summary_html(hbk)
    assert "Robust distances flag 14 rows" in shown
    assert "The worst 10 of 14" in shown
    worst = np.argsort(-hbk.robust.distances)[:10] + 1
    assert [int(row) for row in re.findall(r"<tr><td[^>]*>(\d+)<", shown)] == worst.tolist()


def test_users_text_stays_text(odd_path, odd_names):
    frame = pd.read_csv(odd_path).assign(**{"<u>flat</u>": 1.0})
    result = analyze(frame)
    shown = summary_html(result)
    assert not re.search("<(i|u|img|/script)\\b", shown)
    assert all(text in html.unescape(shown) for text in (odd_names[2], "<u>flat</u>"))
    title = plot(result, "correlations").layout.title.text
    assert "<b>" not in title
    assert "$" not in title


def test_the_report_of_a_frame_gives_a_call_that_repeats_it(hbk_path):
    data = pd.read_csv(hbk_path)
    result = analyze(data, ["X1", "X3"], 0.01, "chi2", 0.7, seed=4)
    report = render_report(result)
    assert 'id="digest"' not in report
    call = html.unescape(re.search('id="call">(.*?)</', report, re.S)[1])
    again = eval(call.removesuffix(".report('report.html')"), {"mahaviz": mahaviz, "data": data})
    assert render_report(again) == report
