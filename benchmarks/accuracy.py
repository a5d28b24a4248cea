"""Scores predictions of real supercomputers from their times on one and two nodes.

A point's error is the factor max(predicted / measured, measured / predicted).
"""

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from commands import ROOT, figures_of, measurements_folder, verdict
from machines import COLLECTIVES, CREDIT, MACHINES, SCORED_NODES, SIZES, Machine, Point, Times
from smpi_fit import LIMIT_S, Model, fit
from smpi_platform import OutOfTime, Smpi

POINTS = 198
TARGETS = 1.15, 1.8
# SMPI's processor time for a point on more than four nodes.
LARGE_LIMIT_S = 3


class Prediction(NamedTuple):
    machine: Machine
    point: Point
    measured_s: float
    predicted_s: float

    def factor(self) -> float:
        return max(self.predicted_s / self.measured_s, self.measured_s / self.predicted_s)


def calibrate(machine: Machine, data: Path, out: str) -> None:
    arguments = ["calibrate", "--from", *machine.calibration_files(data)]
    if between_nodes := machine.between_nodes_files(data):
        arguments += ["--between-nodes", *between_nodes]
    arguments += ["--ranks-per-node", str(machine.cores), "--topology", machine.topology()]
    # This gives the default's machine, also on a processor that would run out of the default.
    figures_of([*arguments, "--budget", "10min", "--out", out, "--force"])


def validate(machine: Machine, calibration: str, files: list[str]) -> Iterator[Prediction]:
    sizes = ",".join(map(str, SIZES))
    arguments = ["validate", calibration, *files, "--bytes", sizes]
    arguments += ["--out", f"{calibration}.h5", "--force"]
    for row in figures_of(arguments)["rows"]:
        point = Point(row["call"], row["nodes"], row["bytes"])
        yield Prediction(machine, point, row["measured_s"], row["predicted_s"])


def median_and_p90(predictions: list[Prediction]) -> tuple[float, float]:
    factors = [prediction.factor() for prediction in predictions]
    return statistics.median(factors), statistics.quantiles(factors, n=10, method="inclusive")[-1]


def show_errors(
    label: str, predictions: list[Prediction], targets: tuple[float, float] | None = None
) -> None:
    median, p90 = median_and_p90(predictions)
    line = f"{label}: {len(predictions)} points, median {median:.3f}, 90th percentile {p90:.2f}"
    if targets:
        is_met = median <= targets[0] and p90 <= targets[1]
        line += f"; targets {targets[0]} and {targets[1]}: {verdict(is_met)}"
    print(line)


def show_point(p: Prediction) -> None:
    print(
        f"  {p.machine.name} {p.point.call} of {p.point.size} B on {p.point.nodes} nodes: "
        f"measured {p.measured_s:.3g} s, emulated {p.predicted_s:.3g} s, factor {p.factor():.2f}"
    )


def show_score(predictions: list[Prediction]) -> None:
    for machine in MACHINES:
        its = [p for p in predictions if p.machine == machine]
        show_errors(machine.name, its)
        for nodes in sorted({p.point.nodes for p in its}):
            show_errors(f"  {nodes} nodes", [p for p in its if p.point.nodes == nodes])
    show_errors("all four machines", predictions, TARGETS)
    print("The worst points:")
    for p in sorted(predictions, key=Prediction.factor, reverse=True)[:10]:
        show_point(p)


def our_predictions(data: Path, folder: str) -> list[Prediction]:
    predictions: list[Prediction] = []
    for machine in MACHINES:
        calibration = f"{folder}/{machine.name}.toml"
        calibrate(machine, data, calibration)
        predictions += validate(machine, calibration, machine.scored_files(data))
    assert len(predictions) == POINTS, f"{len(predictions)} points were scored, not {POINTS}"
    return predictions


def calibration_times(machine: Machine, data: Path, folder: str) -> Times:
    calibration = f"{folder}/{machine.name}.toml"
    rows = validate(machine, calibration, machine.calibration_files(data))
    times = {row.point: row.measured_s for row in rows}
    if between_nodes := machine.between_nodes_files(data):
        rows = validate(machine, calibration, between_nodes)
        times |= {row.point._replace(nodes=2): row.measured_s for row in rows}
    return times


def fitted(smpi: Smpi, machine: Machine, measured: Times) -> Model:
    model, times = fit(smpi, machine, measured)
    fits = [Prediction(machine, p, measured[p], times[p]) for p in times if p.call in COLLECTIVES]
    show_errors(f"SMPI's fit to {machine.name} on 1 and 2 nodes", fits)
    for call in sorted({call for call, _ in model.selectors}):
        chosen = (model.selectors[call, size][0] for size in SIZES)
        print(f"  selectors for {call}, by size: {' '.join(chosen)}")
    return model


def smpi_times(smpi: Smpi, model: Model, points: list[Point]) -> Times:
    """Each call and size goes to more nodes until its next run would pass the limit."""
    times: Times = {}
    too_slow = set()
    for point in sorted(points):
        if (point.call, point.size) in too_slow:
            continue
        start = os.times()
        try:
            limit_s = LIMIT_S if point.nodes == SCORED_NODES[0] else LARGE_LIMIT_S
            times |= model.predict(smpi, [point], limit_s)
        except OutOfTime:
            too_slow.add((point.call, point.size))
        # Twice the ranks take three times as long, or more.
        if 3 * (os.times().children_user - start.children_user) > LARGE_LIMIT_S:
            too_slow.add((point.call, point.size))
    return times


def show_left_out(points: list[Point]) -> None:
    for call, nodes in sorted({(point.call, point.nodes) for point in points}):
        sizes = [point.size for point in points if (point.call, point.nodes) == (call, nodes)]
        which = "all sizes" if len(sizes) == len(SIZES) else f"{', '.join(map(str, sizes))} B"
        print(f"  left out as too slow: {call} on {nodes} nodes, {which}")


def show_race(label: str, pairs: list[tuple[Prediction, Prediction]]) -> None:
    ours, theirs = (median_and_p90(list(side)) for side in zip(*pairs))
    print(f"{label}, {len(pairs)} points:")
    for name, our, their in zip(("median", "90th percentile"), ours, theirs):
        ratio = (our - 1) / (their - 1)
        print(
            f"  {name} {our:.3f}, SMPI {their:.3f}; {ratio:.2f} of its error, "
            f"target at most a third: {verdict(ratio <= 1 / 3)}"
        )


def against_smpi(ours: list[Prediction], data: Path, folder: str) -> None:
    start = time.perf_counter()
    smpi = Smpi(Path(folder))
    pairs = []
    for machine in MACHINES:
        model = fitted(smpi, machine, calibration_times(machine, data, folder))
        its = [p for p in ours if p.machine == machine]
        times = smpi_times(smpi, model, [p.point for p in its])
        show_left_out([p.point for p in its if p.point not in times])
        pairs += [(p, p._replace(predicted_s=times[p.point])) for p in its if p.point in times]
    for machine in MACHINES:
        show_race(machine.name, [pair for pair in pairs if pair[0].machine == machine])
    smallest = [pair for pair in pairs if pair[0].point.nodes == SCORED_NODES[0]]
    show_race(f"all four machines on {SCORED_NODES[0]} nodes", smallest)
    show_race("all four machines", pairs)
    print(f"Fitting and running SMPI took {time.perf_counter() - start:.0f} s.")


def run_score(with_smpi: bool) -> None:
    data = measurements_folder()
    if data is None:
        return
    with tempfile.TemporaryDirectory() as folder:
        ours = our_predictions(data, folder)
        show_score(ours)
        if with_smpi:
            against_smpi(ours, data, folder)


def far_beyond() -> None:
    """ARCHER2 on 64 times as many nodes as its calibration had."""
    if data := measurements_folder():
        archer2 = MACHINES[0]
        with tempfile.TemporaryDirectory() as folder:
            calibration = shutil.copy(ROOT / "machines/archer2.toml", folder)
            files = archer2.files(data, "All*_128nodes_*")
            predictions = list(validate(archer2, calibration, files))
        for prediction in predictions:
            show_point(prediction)
        show_errors("archer2 on 128 nodes", predictions)


def ship() -> None:
    """Writes machines/NAME.toml again."""
    if data := measurements_folder():
        for machine in MACHINES:
            file = ROOT / f"machines/{machine.name}.toml"
            calibrate(machine, data, str(file))
            source = f"Intel MPI Benchmarks on {machine.title}, {CREDIT}"
            file.write_text(file.read_text().replace("Intel MPI Benchmarks", source))


def score() -> None:
    run_score(with_smpi=False)


def accuracy() -> None:
    run_score(with_smpi=True)
