import numpy as np
import pytest
from scipy import stats

from mahaviz import analyze
from mahaviz.analysis import fit_table, judge, moments, planes
from mahaviz.data.generate import generate
from mahaviz.figures import points
from mahaviz.figures.boxes import box_groups, boxes
from mahaviz.figures.histogram import histogram
from mahaviz.figures.quantile_quantile import quantiles
from mahaviz.spec import Method, Recipe, Selection, Threshold
from mahaviz.spec.view import Display
from mahaviz.web.explore import row_order as order


def planted(**recipe):
    table = generate(Recipe(**recipe)).table
    return judge(fit_table(table, Selection(truth="truth"), Method(model="gaussian")), Threshold())


@pytest.fixture(scope="module")
def mixed():
    return planted(distance=3, p=3, contamination=0.1)


def test_boxes_hold_the_quartiles(mixed):
    inliers, _ = boxes(mixed.robust.distances, box_groups(mixed))
    expected = np.quantile(mixed.robust.distances[~mixed.truth], [0, 0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(inliers.five, expected)


def test_quantiles_are_those_of_the_chi_law(mixed):
    got = quantiles(mixed, mixed.classical)
    np.testing.assert_allclose(got.expected, stats.chi(3).ppf((np.arange(200) + 0.5) / 200))
    assert (np.diff(mixed.classical.distances[got.rows]) >= 0).all()


def test_a_clean_histogram_follows_its_curve():
    clean = planted(n=20_000, contamination=0)
    for verdict in (clean.classical, clean.robust):
        got = histogram(clean, verdict)
        assert got.counts.sum() == 20_000
        assert (np.abs(got.counts - got.expected) < 4 * np.sqrt(got.expected) + 3).all()


def test_a_large_table_is_thinned_to_its_worst_rows():
    large = planted(n=20_000)
    drawn = points.drawn_points(large, chosen=7)
    assert drawn.thinned
    assert len(drawn.rows) <= 600 + 100 + 400 + 1
    assert {7, *np.argsort(-large.robust.distances)[:500]} <= set(drawn.rows)
    x, y = large.values.T
    cells = points.density(x, y, (-20, 20), (-10, 10)).counts
    expected = np.histogram2d(y, x, cells.shape, [(-10, 10), (-20, 20)])[0]
    np.testing.assert_array_equal(cells, expected)


def test_moments_without_the_flagged_rows(mixed):
    after, kept = moments.with_and_without_flagged(mixed).after, mixed.values[~mixed.robust.flagged]
    np.testing.assert_allclose(after.means, kept.mean(axis=0))
    np.testing.assert_allclose(after.spreads, kept.std(axis=0))
    np.testing.assert_allclose(after.correlations, np.corrcoef(kept.T))


def test_pages_of_rows(mixed):
    worst = np.argsort(-mixed.robust.distances)
    assert order.row_page(mixed, Display(), None).rows.tolist() == worst[:10].tolist()
    assert order.row_page(mixed, Display(), worst[25]).number == 3
    assert order.row_page(mixed, Display(sort="row", page=999), None).rows[-1] == 199
    assert order.row_page(
        mixed, Display(sort="row"), None, np.isin(np.arange(200), [8, 3])
    ).rows.tolist() == [3, 8]


def test_pages_part_tied_rows_cleanly():
    values = np.random.default_rng(0).integers(0, 6, size=(95, 2)).astype(float)
    values[3] = np.nan
    tied = analyze(values)
    pages = [order.row_page(tied, Display(page=k), None).rows for k in range(1, 11)]
    expected = np.argsort(-tied.robust.distances, kind="stable")
    np.testing.assert_array_equal(np.concatenate(pages), expected)
    assert all(row in order.row_page(tied, Display(), row).rows for row in range(95))


def test_quantiles_of_a_large_table_lie_on_the_diagonal():
    clean = analyze(np.random.default_rng(0).normal(size=(200_000, 2)))
    got = quantiles(clean, clean.classical)
    drawn = clean.classical.distances[got.rows]
    assert drawn[-1] == clean.classical.distances.max()
    np.testing.assert_allclose(drawn[:-100], got.expected[:-100], atol=0.05)


def test_a_chosen_pair_is_shown_in_its_order(mixed):
    shown = planes.plane_for(mixed, "pair", x="x3", y="x1")
    np.testing.assert_array_equal(shown.points, mixed.values[:, [2, 0]])
