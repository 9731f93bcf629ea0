import shlex

import pytest

from mahaviz.report.shells import quoted_commands


def test_ordinary_names_give_one_command_for_every_shell():
    words = ["mahaviz", "Bob's table & co.csv", "--columns", "Fat %,키 (cm),Salt %", "--seed", "0"]
    (command,) = quoted_commands(words).values()
    assert command == 'mahaviz "Bob\'s table & co.csv" --columns "Fat %,키 (cm),Salt %" --seed 0'
    assert shlex.split(command) == words


@pytest.mark.parametrize(
    ("word", "powershell", "prompt"),
    [
        ("Bob's $x", "'Bob''s $x'", '"Bob\'s $x"'),
        ('"a, b",c', "'\"a, b\",c'", '"""a, b"",c"'),
        ("%PATH% & x", "'%PATH% & x'", '^%"PATH"^%" & x"'),
        ("a b\\", "'a b\\'", '"a b\\\\"'),
    ],
)
def test_names_that_a_shell_would_act_on_give_a_command_for_each(word, powershell, prompt):
    posix, *windows = quoted_commands(["m", word]).values()
    assert shlex.split(posix) == ["m", word]
    assert windows == [f"m {powershell}", f"m {prompt}"]
