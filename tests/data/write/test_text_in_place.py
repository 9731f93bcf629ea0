"""A text file comes back as the same bytes, but for the changed cells and removed lines."""

import numpy as np
import pytest

from mahaviz.errors import DataError

ENCODINGS = {
    "utf-8": (b"", "Köln"),
    "utf-8-sig": (b"\xef\xbb\xbf", "서울"),
    "cp1252": (b"", "Köln"),
    "cp949": (b"", "서울"),
    "cp932": (b"", "ポ表"),  # whose second bytes are those of | and \
    "utf-16-le": (b"\xff\xfe", "上\u0d0a"),  # whose bytes are those of line ends
    "utf-16-be": (b"\xfe\xff", "上\u0d0a"),
}


@pytest.mark.parametrize("seed", range(42))
def test_any_dialect_keeps_every_other_byte(patched, seed):
    rng = np.random.default_rng(seed)
    encoding = list(ENCODINGS)[seed % len(ENCODINGS)]
    (mark, word), codec = ENCODINGS[encoding], encoding.removesuffix("-sig")
    separator, end = rng.choice([",", ";", "\t", "|"]), rng.choice(["\n", "\r\n", "\r"])
    texts = [
        word,
        "+44 20 7946",
        "=A1",
        '12" pipe',
        f'"a{separator}b"',
        f'"two{end}lines ""q"""',
        "",
    ]
    forms = ["{}", '"{}"', " {} "]
    rows = [
        [rng.choice(texts), *(rng.choice(forms).format(f"{v:.2f}") for v in rng.normal(50, 9, 2))]
        for _ in range(30)
    ]
    rows = [[f"{word}{k}", *row, rng.choice(texts)] for k, row in enumerate(rows)]
    last = end * (seed % 2)

    def file(rows):
        lines = [separator.join(row) for row in [["id", "note", "a", "b", "more"], *rows]]
        return mark + (f"Title{end}{end}" + end.join(lines) + last).encode(codec)

    original, changes = file(rows), {}
    for row, column in zip(rng.choice(30, 6, replace=False).tolist(), [2, 3] * 3, strict=True):
        changes[row, "ab"[column - 2]] = new = None if len(changes) > 3 else -7.25
        old = rows[row][column]
        gap = '""' * old.startswith('"')
        rows[row][column] = gap if new is None else old.replace(old.strip('" '), "-7.25")
    removed = sorted(rng.choice(29, 4, replace=False).tolist())
    options = {"encoding": "utf-16" if "16" in encoding else encoding}
    assert patched(original, **options)[0] == original
    due = file([row for k, row in enumerate(rows) if k not in removed])
    assert patched(original, changes, removed, **options)[0] == due


BODY = "".join(f"p{k},{k}.5,{2 * k}\n" for k in range(3, 15))


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("p0,1.5,2,ill, left, gone\n", {(0, "a"): 9.0}, "p0,9,2,ill, left, gone\n"),
        ("p0,1.5\n", {(0, "b"): 9.0}, "p0,1.5,9\n"),
        ("p0,1.5\n", {(0, "b"): None}, "p0,1.5\n"),
        ('p0, "1.5", "2"\n', {(0, "b"): 9.0}, 'p0, "1.5", "9"\n'),
        ("p0,1.5,2\n", {(0, "a"): "=1+1"}, "p0,'=1+1,2\n"),
        ("p0,1.5,2\n", {(0, "a"): "1,234 kg"}, 'p0,"1,234 kg",2\n'),
    ],
)
def test_one_line(patched, before, changes, after):
    found, _ = patched(f"id,a,b\n{before}{BODY}".encode(), changes)
    assert found.decode() == f"id,a,b\n{after}{BODY}"


def test_a_letter_with_two_spellings_keeps_its_own(patched):
    odd = b"\x87\x90"  # Python writes this letter as 81 E0
    data = b"id,a,b\n" + odd + b",1.5,2\n" + BODY.encode()
    assert patched(data, {(0, "b"): 3.0}, encoding="cp932")[0] == data.replace(
        b"1.5,2\n", b"1.5,3\n"
    )


def test_a_text_that_the_encoding_lacks_is_refused(patched):
    with pytest.raises(DataError, match="encoding"):
        patched(f"id,a,b\n{BODY}".encode(), {(0, "a"): "3 ℃"}, encoding="cp1252")


def test_aligned_columns_keep_their_spaces_and_spell_a_gap_out(patched):
    rows = [f"  {k:>3}.5   {2 * k:>6}  \n" for k in range(20)]
    found, _ = patched(
        "".join(["  a     b\n", *rows]).encode(), {(1, "a"): None, (2, "b"): 7.0}, [0]
    )
    due = ["  a     b\n", rows[1].replace("1.5", "NaN"), rows[2].replace("4", "7"), *rows[3:]]
    assert found.decode() == "".join(due)


@pytest.mark.parametrize("removed", [[], [0], [1, 2], [0, 11]])
def test_a_transposed_file_comes_back_as_it_lay(patched, removed):
    columns = [[f'"s,{k}"', f"{k}.50", f"{k * k}"] for k in range(12)]

    def file(columns):
        lines = (",".join(line) for line in zip(["sample", "a", "b"], *columns, strict=True))
        return ("Run 7, May\n" + "\r\n".join(lines) + "\nchecked\n").encode()

    original, columns[5][2] = file(columns), "3"
    due = file([column for k, column in enumerate(columns) if k not in removed])
    assert patched(original, {(5, "b"): 3.0}, removed, transpose=True)[0] == due


def test_a_total_stays_and_is_named(patched):
    data = f"id,a,b\n{BODY}Total,108,204\n".encode()
    found, notices = patched(data, removed=[11])
    assert found == data.replace(b"p14,14.5,28\n", b"")
    assert notices["old_totals"].lines == (14,)
