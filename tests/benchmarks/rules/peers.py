"""Compares Tacit with pyfim and rusket, in one run on one core.

Usage: peers.py TACIT BASKETS [itemsets] [rules]

Each answer is first compared with Tacit's. Times are processor time, the least of several runs.
Tacit's is that of its whole process, which starts, reads the file and prints. A peer's is that of
reading the file in Python and of its calls, with the faster of its two algorithms; it prints nothing.
The ratios count the start of neither process, of both, and of Tacit's alone. Tacit's start is the
time of `tacit --version`, and a peer's that of a bare Python.
"""

import gc
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from pathlib import Path

import fim
import pandas as pd
import rusket

Call = Callable[[], object]
Row = list[str]
Itemsets = dict[frozenset[str], int]
Rules = set[tuple[frozenset[str], frozenset[str]]]

# For each file, a support that gives few itemsets and one that gives many.
ITEMSET_JOBS = {
    "groceries.basket": ["0.001", "0.0003"],
    "mushroom.dat": ["0.25", "0.1"],
    "mushroom_named.basket": ["0.25", "0.1"],
    "chess.dat": ["0.8", "0.5"],
    "T10I4D100K.dat": ["0.005", "0.001"],
}
# A support, a confidence and a leverage. No rule is just on one, as rusket compares floats.
RULE_JOBS = {
    "groceries.basket": ("0.001", "0.50001", "0.00101"),
    "mushroom.dat": ("0.25", "0.80001", "0.01001"),
    "mushroom_named.basket": ("0.25", "0.80001", "0.01001"),
    "chess.dat": ("0.8", "0.90001", "0.00101"),
    "T10I4D100K.dat": ("0.000995", "0.80001", "0.001011"),
}
RUNS = 7


def read_rows(path: Path) -> list[Row]:
    separator = "," if path.suffix == ".basket" else None
    return [line.split(separator) for line in path.read_text().splitlines()]


def read_frame(path: Path) -> pd.DataFrame:
    return rusket.from_transactions(read_rows(path))


def trimmed(items: Iterable[str]) -> frozenset[str]:
    return frozenset(map(str.strip, items))


def time_call(call: Call) -> float:
    start = time.process_time()
    result = call()
    elapsed = time.process_time() - start
    del result  # Freeing it is not counted.
    return elapsed


def time_process(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime


def print_heading(job: str, peer: str, target: int) -> None:
    ratios = f"With neither start (target {target}) | With both (target {target}) | With only Tacit's"
    print(f"| {job} | Tacit | Of that, its start | {peer} | {ratios} |")
    print("|---" * 7 + "|")


def compare(job: str, command: list[str], read: Call, calls: list[Call]) -> None:
    """The two sides take turns, so that a slow spell of the machine hits both."""
    processes = [command, [command[0], "--version"], [sys.executable, "-c", ""]]
    turns = [
        (*map(time_process, processes), time_call(read), min(map(time_call, calls)))
        for _ in range(RUNS)
    ]
    ours, our_start, their_start, reading, mining = (
        1000 * min(times) for times in zip(*turns, strict=True)
    )
    theirs = reading + mining
    ratios = [theirs / (ours - our_start), (their_start + theirs) / ours, theirs / ours]
    times = [f"{time:.1f} ms" for time in (ours, our_start, theirs)]
    print("|", " | ".join([job, *times, *(f"{it:.1f}" for it in ratios)]), "|", flush=True)


def answer(command: list[str]) -> dict:
    return json.loads(subprocess.check_output([*command, "--format", "json"]))


def mine(tacit: str, path: Path, support: str) -> list[str]:
    return [tacit, "rules", "mine", str(path), "--method", "classic", "--support", support]


def itemsets(tacit: str, folder: Path) -> None:
    print_heading("Itemsets", "pyfim", 2)
    for name, supports in ITEMSET_JOBS.items():
        rows = read_rows(folder / name)
        everywhere = set.intersection(*map(set, rows))
        for support in supports:
            command = [*mine(tacit, folder / name, support), "--itemsets"]
            least = math.ceil(Fraction(support) * len(rows))
            ours: Itemsets = {
                frozenset(it["items"]): it["count"] for it in answer(command)["itemsets"]
            }
            count = len(ours)
            assert answer([*command, "--count"])["itemsets"] == count
            # pyfim leaves out the sets of items that are in every row.
            ours = {
                items: rows_with for items, rows_with in ours.items() if not items <= everywhere
            }
            assert ours == {
                trimmed(items): rows_with for items, rows_with in fim.fpgrowth(rows, supp=-least)
            }
            del ours
            for verb, flags, report in [("listed", [], "a"), ("counted", ["--count"], "#")]:
                calls = [
                    partial(miner, rows, supp=-least, report=report)
                    for miner in (fim.fpgrowth, fim.eclat)
                ]
                compare(
                    f"`{name}` at {support}: {count:,} {verb}",
                    command + flags,
                    partial(read_rows, folder / name),
                    calls,
                )


def rusket_rules(
    frame: pd.DataFrame, method: str, thresholds: tuple[str, str, str]
) -> pd.DataFrame:
    support, confidence, leverage = map(float, thresholds)
    frequent = rusket.mine(frame, min_support=support, method=method)
    found = rusket.association_rules(
        frequent, len(frame), min_threshold=confidence, return_metrics=["confidence", "leverage"]
    )
    return found[found["leverage"].abs() >= leverage]


def rules(tacit: str, folder: Path) -> None:
    print_heading("Itemsets and rules", "rusket", 5)
    for name, thresholds in RULE_JOBS.items():
        support, confidence, leverage = thresholds
        frame = read_frame(folder / name)
        command = [
            *mine(tacit, folder / name, support),
            "--confidence",
            confidence,
            "--leverage",
            leverage,
        ]
        ours: Rules = {
            (frozenset(it["antecedent"]), frozenset(it["consequent"]))
            for it in answer(command)["rules"]
        }
        found = rusket_rules(frame, "fpgrowth", thresholds)
        assert ours == set(
            zip(map(trimmed, found["antecedents"]), map(trimmed, found["consequents"]), strict=True)
        )
        job = f"`{name}` at {support}: {len(ours):,} rules"
        del ours, found
        calls = [
            partial(rusket_rules, frame, method, thresholds) for method in ("fpgrowth", "eclat")
        ]
        compare(job, command, partial(read_frame, folder / name), calls)


def main() -> None:
    tacit, folder, *asked = sys.argv[1:]
    # Its passes over the rows that are held here would be charged to the peers.
    gc.disable()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for part in (itemsets, rules):
        if not asked or part.__name__ in asked:
            part(tacit, Path(folder))
            print()


if __name__ == "__main__":
    main()
