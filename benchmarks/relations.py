"""What finding exact relations costs: 60 columns and 60 sums of them, beside 120 plain columns."""

from time import process_time

import numpy as np

from mahaviz import analyze

ROWS, COLUMNS = 2000, 60


def with_sums(base, terms, rng):
    picks = [rng.choice(COLUMNS, terms, replace=False) for _ in range(COLUMNS)]
    return np.column_stack([base, *(base[:, pick].sum(axis=1) for pick in picks)])


def with_typos(values, rng):
    values[rng.integers(ROWS, size=(2, COLUMNS)), COLUMNS + np.arange(COLUMNS)] += 10
    return values


def timed(values):
    start = process_time()
    result = analyze(values, model="gaussian")
    result.notices  # noqa: B018 (the checks are part of the cost)
    return process_time() - start, len(result.columns)


def main():
    rng = np.random.default_rng(0)
    base, plain = rng.normal(10, 3, (ROWS, COLUMNS)), rng.normal(10, 3, (ROWS, 2 * COLUMNS))
    usual = min(timed(plain)[0] for _ in range(2))
    print(f"Plain table: {usual:.2f} s\n")
    print("| Sums | Times the plain table | Columns kept |\n|---|---|---|")
    for name, values in {
        "Of 2 columns": with_sums(base, 2, rng),
        "Of 30 columns": with_sums(base, 30, rng),
        "Of 3 columns, all rounded": with_sums(base, 3, rng).round(2),
        "Of 3 columns, shuffled among them": rng.permutation(with_sums(base, 3, rng), axis=1),
        "Of 3 columns, each with two typos": with_typos(with_sums(base, 3, rng), rng),
    }.items():
        seconds, kept = timed(values)
        print(f"| {name} | {seconds / usual:.1f} | {kept} |")


if __name__ == "__main__":
    main()
