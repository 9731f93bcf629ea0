from dataclasses import fields

import pytest

from mahaviz import DataError
from mahaviz.spec import Method, ServerConfig, Spec
from mahaviz.spec.query import FIELDS


def test_no_two_groups_share_a_key():
    assert len(FIELDS) == sum(len(fields(group)) for group in vars(Spec()).values())


def test_the_defaults_need_no_query():
    assert Spec().to_query() == ""
    assert Spec.from_query("?utm_source=mail") == (Spec(), [])


def test_a_link_holds_every_kind_of_setting(odd_names):
    spec = Spec().changed(
        n=321, alpha=1 / 3, rule="chi2", overlay=True, columns=tuple(odd_names), sheet="a&b=c #1"
    )
    assert Spec.from_query(spec.to_query()) == (spec, [])


@pytest.mark.parametrize(
    "pair", ["n=abc", "n=1e99", "n=10.5", "p=0", "alpha=nan", "alpha=2", "rule=x", "overlay=maybe"]
)
def test_a_bad_value_gives_a_notice_and_the_default(pair):
    spec, (notice,) = Spec.from_query(f"?{pair}&seed=4")
    assert spec == Spec().changed(seed=4)
    assert all(part in notice.message for part in pair.split("="))


def test_a_bad_argument_is_refused_by_name():
    with pytest.raises(DataError, match="support_fraction"):
        Method(support_fraction=7)


def test_flags_come_before_the_environment(monkeypatch):
    monkeypatch.setenv("MAHAVIZ_PORT", "9000")
    monkeypatch.setenv("MAHAVIZ_URL_PREFIX", "tools/maha")
    monkeypatch.setenv("MAHAVIZ_MAX_ROWS", "77")
    config = ServerConfig.from_environment(port=9001, host=None)
    assert (config.host, config.port, config.root) == ("127.0.0.1", 9001, "/tools/maha/")
    assert config.limits.max_rows == 77


def test_a_bad_environment_variable_is_named(monkeypatch):
    monkeypatch.setenv("MAHAVIZ_CACHE_MB", "lots")
    with pytest.raises(DataError, match="MAHAVIZ_CACHE_MB"):
        ServerConfig.from_environment()
