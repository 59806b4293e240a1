"""Compares Tacit with Reelay and with AALpy's Alergia, and prints a row for each.

Usage: monitors.py TACIT SEED

Tacit's time is that of its whole process, which reads a file. A peer's is that of its calls alone, on
data that is already in memory.
"""

import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import reelay
from aalpy.learning_algs import run_Alergia

STEPS = 1_000_000
DEADLINE = 40
END = "end"
# What a model gets for a step that it has no chance for.
FLOOR = 1e-6

Session = list[str]
# For each state and input, a chance and the next state.
Model = dict[object, dict[str, tuple[float, object]]]


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def output_of(command: list[str]) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout


def print_row(job: str, command: list[str], peer: str, theirs: float, remark: str = "") -> None:
    ours = statistics.median(timed(lambda: output_of(command)) for _ in range(9))
    peak = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=False)
    megabytes = int(peak.stderr.split()[-1]) * 1024 // 1_000_000
    ratio = f"{theirs / ours:.0f}×{remark}"
    print(f"| {job} | {ours * 1000:.1f} ms | {peer}: {theirs * 1000:.1f} ms | {ratio} | 20× | {megabytes} MB |", flush=True)


def deadlines(tacit: str, folder: Path) -> None:
    inputs = [*random.choices(["ask", "answer", "other"], [2, 1, 17], k=STEPS - 1), "answer"]
    (folder / "steps.csv").write_text("time,input\n" + "".join(f"{at},{name}\n" for at, name in enumerate(inputs)))
    spec = f'log L from "steps.csv" {{ time time ms }}\ndeadline d: ask leads to answer within {DEADLINE}\n'
    (folder / "steps.tfsm").write_text(spec)
    command = [tacit, "monitor", str(folder / "steps.tfsm"), "--format", "json"]

    events = [{"ask": name == "ask", "answer": name == "answer"} for name in inputs]
    late: list[int] = []

    def monitor() -> None:
        pattern = f"(not {{answer}}) since[{DEADLINE}:{DEADLINE}] {{ask}}"
        update = reelay.discrete_timed_monitor(pattern=pattern, condense=False).update
        late.append(sum(update(event)["value"] for event in events))

    theirs = statistics.median(timed(monitor) for _ in range(3))
    assert json.loads(output_of(command))["invariants"][0]["late"] == late[0], late
    print_row("Monitoring a deadline over a million steps", command, "Reelay", theirs)


def sessions(source: Model, steps: int) -> list[Session]:
    found: list[Session] = []
    while steps > 0:
        state: object = 0
        session: Session = []
        while not session or random.random() > 0.12:
            name = random.choices(list(source[state]), [chance for chance, _ in source[state].values()])[0]
            session.append(name)
            state = source[state][name][1]
        found.append(session)
        steps -= len(session)
    return found


def likelihood(model: Model, initial: object, held_out: list[Session]) -> float:
    """The mean logarithm of a session's chance."""
    total = 0.0
    for session in held_out:
        state = initial
        for name in [*session, END]:
            chance, state = model.get(state, {}).get(name, (0.0, state))
            total += math.log(max(chance, FLOOR))
    return total / len(held_out)


def model_of_block(text: str) -> tuple[Model, str]:
    model: Model = {}
    for source, target, name, chance in re.findall(r"(\w+) -> (\w+): (\w+) @ (\S+)", text):
        model.setdefault(source, {})[name] = (float(chance), target)
        model.setdefault(target, {})
    for moves in model.values():
        moves[END] = (1 - sum(chance for chance, _ in moves.values()), None)
    return model, re.findall(r"initial (\w+)", text)[0]


def users(tacit: str, folder: Path) -> None:
    names = [f"input{number}" for number in range(8)]
    source: Model = {
        state: {name: (random.uniform(0.1, 1), random.randrange(6)) for name in random.sample(names, 3)}
        for state in range(6)
    }
    training, held_out = sessions(source, STEPS), sessions(source, STEPS // 10)
    rows = (f"{number},{name}\n" for number, session in enumerate(training) for name in session)
    (folder / "sessions.csv").write_text("session,input\n" + "".join(rows))
    command = [tacit, "learn", "user", str(folder / "sessions.csv")]

    data, chains = [["start", *session, END] for session in training], []
    theirs = timed(lambda: chains.append(run_Alergia(data, "mc")))
    chain: Model = {state: {to.output: (chance, to) for to, chance in state.transitions} for state in chains[0].states}
    ours = likelihood(*model_of_block(output_of(command)), held_out)
    remark = f"; held-out log-likelihood {ours:.3f} against {likelihood(chain, chains[0].initial_state, held_out):.3f}"
    print_row("Learning a user from a million steps", command, "AALpy's Alergia", theirs, remark)


def main() -> None:
    tacit, seed = sys.argv[1:]
    random.seed(seed)
    with tempfile.TemporaryDirectory() as folder:
        deadlines(tacit, Path(folder))
        users(tacit, Path(folder))


if __name__ == "__main__":
    main()
