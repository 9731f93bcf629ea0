import pytest

from mahaviz.cli import main


@pytest.fixture
def run(capsys):
    """Run a command that succeeds, and give what it printed."""

    def run(*words):
        status = main(list(map(str, words)))
        out, err = capsys.readouterr()
        assert status == 0, err
        return out

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that is refused, and give its one message."""

    def refusal(*words):
        status = main(list(map(str, words)))
        out, err = capsys.readouterr()
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    return refusal
