"""Fits SMPI's platform, and picks its selectors, by the times on one and two nodes alone."""

import contextlib
import math
from collections import defaultdict
from typing import NamedTuple

from machines import CALIBRATION_NODES, COLLECTIVES, SIZES, Machine, Point, Times
from smpi_platform import BANDWIDTH_STEPS, LATENCY_STEPS, Costs, OutOfTime, Platform, Smpi

SELECTORS = "ompi", "mpich", "impi", "mvapich2"
# Of processor time, for one run and for one trial of a selector.
LIMIT_S = 60
TRIAL_LIMIT_S = 8
# Slopes come from nodes of at most this many cores, since a run's cost grows with their square.
MOST_CORES_FOR_SLOPES = 36
STEPS = 2
NUDGE = 0.2
DAMPING = 0.05


def simulate(
    smpi: Smpi, platform: Platform, selectors: dict[Point, str], limit_s: int = LIMIT_S
) -> Times:
    runs = defaultdict(list)
    for point, selector in selectors.items():
        runs[selector, point.call, point.nodes].append(point.size)
    return {
        Point(call, nodes, size): seconds
        for (selector, call, nodes), sizes in runs.items()
        for size, seconds in smpi.times(platform, selector, call, nodes, sizes, limit_s).items()
    }


class Model(NamedTuple):
    platform: Platform
    # For each collective and size, best first. The next one serves where a selector refuses.
    selectors: dict[tuple[str, int], list[str]]

    def predict(self, smpi: Smpi, points: list[Point], limit_s: int = LIMIT_S) -> Times:
        times: Times = {}
        for choice in range(len(SELECTORS)):
            chosen = {
                point: self.selectors.get((point.call, point.size), SELECTORS)[choice]
                for point in points
                if point not in times
            }
            times |= simulate(smpi, self.platform, chosen, limit_s)
        return times

    def scaled(self, logarithms: Costs) -> "Model":
        costs = self.platform.costs
        changed = {name: costs[name] * math.exp(by) for name, by in logarithms.items()}
        return self._replace(platform=self.platform._replace(costs=costs | changed))

    def thinned(self) -> "Model":
        """With few cores, each of which has the same share of memory and port as before."""
        machine = self.platform.machine
        parts = math.ceil(machine.cores / MOST_CORES_FOR_SLOPES)
        platform = self.platform._replace(machine=machine._replace(cores=machine.cores // parts))
        shares = dict.fromkeys(("memory", "port"), -math.log(parts))
        return self._replace(platform=platform).scaled(shares)


def first_guess(machine: Machine, measured: Times) -> Platform:
    small, large = SIZES[0], SIZES[-1]
    latency = measured[Point("pingpong", 1, small)]
    crossing = measured.get(Point("pingpong", 2, small), measured[Point("sendrecv", 2, small)])
    all_pairs = machine.cores**2 * large
    costs = {
        "overhead": latency / 2,
        "node_latency": latency / 2,
        "link_latency": crossing / 2,
        "pair": large / measured[Point("pingpong", 1, large)],
        "memory": all_pairs / measured[Point("alltoall", 1, large)],
        "port": all_pairs / measured[Point("alltoall", 2, large)],
    }
    # One step of each factor stays at 1, since the links' own figures set the scale.
    costs |= {f"bw-factor{size}": 1 for size in BANDWIDTH_STEPS if size != BANDWIDTH_STEPS[-2]}
    costs |= {f"lat-factor{size}": 1 for size in LATENCY_STEPS[1:]}
    return Platform(machine, costs)


def weight(point: Point) -> float:
    """Collectives across nodes count most, since they are what is scored."""
    return point.nodes / (2 if point.call in COLLECTIVES else 8)


def misfit(predicted: Times, measured: Times) -> float:
    squares = (weight(p) * math.log(predicted[p] / measured[p]) ** 2 for p in predicted)
    return sum(squares) / sum(map(weight, predicted))


def best_first(by_selector: dict[str, Times], measured: Times, call: str, size: int) -> list[str]:
    def misfits(selector: str) -> tuple[float, float]:
        """Where two are as good at this size, the other sizes decide."""
        of_call = {p: seconds for p, seconds in by_selector[selector].items() if p.call == call}
        of_size = {p: seconds for p, seconds in of_call.items() if p.size == size}
        if len(of_size) < len(CALIBRATION_NODES):
            return math.inf, math.inf
        return round(misfit(of_size, measured), 2), misfit(of_call, measured)

    return sorted(SELECTORS, key=misfits)


def try_selector(smpi: Smpi, platform: Platform, selector: str, points: list[Point]) -> Times:
    """Without the points at which it is too slow even for two nodes."""
    times: Times = {}
    for point in points:
        with contextlib.suppress(OutOfTime):
            times |= simulate(smpi, platform, {point: selector}, TRIAL_LIMIT_S)
    return times


def with_best_selectors(smpi: Smpi, model: Model, measured: Times) -> tuple[Model, Times]:
    points = [point for point in measured if point.call in COLLECTIVES]
    by_selector = {s: try_selector(smpi, model.platform, s, points) for s in SELECTORS}
    selectors = {
        (call, size): best_first(by_selector, measured, call, size) for call, _, size in points
    }
    times = model.predict(smpi, [point for point in measured if point not in points])
    times |= {point: by_selector[selectors[point.call, point.size][0]][point] for point in points}
    return Model(model.platform, selectors), times


def slopes_of(smpi: Smpi, model: Model, points: list[Point]) -> dict[str, Times]:
    """Of the logarithm of each time, by the logarithm of each cost."""
    thin = model.thinned()
    before = thin.predict(smpi, points)
    slopes = {}
    for name in model.platform.costs:
        after = thin.scaled({name: NUDGE}).predict(smpi, points)
        slopes[name] = {point: math.log(after[point] / before[point]) / NUDGE for point in points}
    return slopes


def least_squares(slopes: dict[str, Times], wanted: Times, damping: float) -> Costs:
    """A Levenberg step, found one cost at a time, which changes none by more than e times."""
    step, left = dict.fromkeys(slopes, 0.0), dict(wanted)
    for _ in range(200):
        for name, slope in slopes.items():
            pull = sum(weight(p) * slope[p] * left[p] for p in left) - damping * step[name]
            stiffness = sum(weight(p) * slope[p] ** 2 for p in left) + damping
            change = min(max(step[name] + pull / stiffness, -1), 1) - step[name]
            step[name] += change
            left = {point: rest - change * slope[point] for point, rest in left.items()}
    return step


def improved(smpi: Smpi, model: Model, measured: Times) -> tuple[Model, Times]:
    model, times = with_best_selectors(smpi, model, measured)
    slopes = slopes_of(smpi, model, list(measured))
    damping = DAMPING
    for _ in range(STEPS):
        wanted = {point: math.log(measured[point] / times[point]) for point in measured}
        trial = model.scaled(least_squares(slopes, wanted, damping))
        trial_times = trial.predict(smpi, list(measured))
        if misfit(trial_times, measured) < misfit(times, measured):
            model, times = trial, trial_times
        else:
            damping *= 10
    return model, times


def fit(smpi: Smpi, machine: Machine, measured: Times) -> tuple[Model, Times]:
    """The model, and its times at the measured points."""
    assert all(point.nodes in CALIBRATION_NODES for point in measured)
    model, times = improved(smpi, Model(first_guess(machine, measured), {}), measured)
    # On larger nodes, trying every selector again would take minutes.
    if machine.cores <= MOST_CORES_FOR_SLOPES:
        model, times = improved(smpi, model, measured)
    return model, times
