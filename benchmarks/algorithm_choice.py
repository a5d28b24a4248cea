"""Fits a machine to one of MareNostrum 5's algorithms, and lets it choose among all of them."""

import csv
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from commands import PROGRAM, figures_of, measurements_folder, output_of, verdict

CALLS = "allgather", "allreduce", "alltoall", "bcast", "reduce"
OPEN_MPI_NAMES = {
    ("bcast", "binary"): "binary_tree",
    ("bcast", "split_binary"): "split_binary_tree",
    ("reduce", "in_order"): "in-order_binary",
}
TOLERANCE = 1.25
TARGET_SHARE = 0.8


class Contest(NamedTuple):
    call: str
    nodes: int


# Seconds by algorithm, and then by size.
Times = dict[str, dict[int, float]]


def read_contests(file: Path) -> dict[Contest, Times]:
    contests: dict[Contest, Times] = defaultdict(lambda: defaultdict(dict))
    with file.open() as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            call, nodes = row["collective"].lower(), int(row["nodes"])
            name = row["algorithm"].removesuffix("_ompi")
            if call not in CALLS or name == "default":
                continue
            size = int(row["buffer_bytes"]) // (nodes if call in ("allgather", "alltoall") else 1)
            algorithm = OPEN_MPI_NAMES.get((call, name), name)
            contests[Contest(call, nodes)][algorithm][size] = float(row["median_ns"]) * 1e-9
    return contests


def as_imb_output(contest: Contest, times: dict[int, float]) -> str:
    lines = [
        f"# Benchmarking {contest.call.capitalize()}",
        f"# #processes = {contest.nodes}",
        "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]",
        *(f"{size} 1" + f" {seconds * 1e6:.2f}" * 3 for size, seconds in sorted(times.items())),
        "# All processes entering MPI_Finalize\n",
    ]
    return "\n".join(lines)


def calibrate(contest: Contest, algorithm: str, times: Times, folder: Path) -> str:
    measured, machine = folder / "imb.txt", str(folder / "machine.toml")
    measured.write_text(as_imb_output(contest, times[algorithm]))
    arguments = ["calibrate", "--from", str(measured), "--ranks-per-node", "1"]
    arguments += ["--library", "openmpi-4.1", "--algorithm", f"{contest.call}={algorithm}"]
    figures_of([*arguments, "--out", machine, "--force"])
    return machine


def predict(contest: Contest, algorithm: str, sizes: list[int], machine: str) -> dict[int, float]:
    command = [PROGRAM, "bench", contest.call, "--machine", machine, "--clock", "virtual"]
    command += ["--nodes", str(contest.nodes), "--bytes", ",".join(map(str, sizes))]
    command += ["--algorithm", f"{contest.call}={algorithm}"]
    runs = output_of([*command, "--json", "--out", f"{machine}.h5", "--force"]).splitlines()
    return {size: json.loads(run)["time_s"] for size, run in zip(sizes, runs)}


def choices_are_good(contest: Contest, times: Times, machine: str) -> list[bool]:
    """At each size that has a time for every algorithm."""
    sizes = sorted(set.intersection(*(set(each) for each in times.values())))
    predicted = {name: predict(contest, name, sizes, machine) for name in times}

    def is_good(size: int) -> bool:
        chosen = min(times, key=lambda name: predicted[name][size])
        return times[chosen][size] <= TOLERANCE * min(each[size] for each in times.values())

    return list(map(is_good, sizes))


def algorithm_choice() -> None:
    data = measurements_folder()
    if data is None:
        return
    print("Good choices, by the algorithm that was fitted:")
    choices: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        for contest, times in sorted(read_contests(data / "marenostrum5/medians.tsv").items()):
            counts = []
            for fitted in sorted(times):
                machine = calibrate(contest, fitted, times, Path(folder))
                good = choices_are_good(contest, times, machine)
                counts.append(f"{fitted} {sum(good)}/{len(good)}")
                choices += good
            print(f"  {contest.call} on {contest.nodes} nodes: {', '.join(counts)}")
    outcome = verdict(sum(choices) >= TARGET_SHARE * len(choices))
    print(f"all: {sum(choices)} of {len(choices)}, target {TARGET_SHARE:.0%}: {outcome}")
