"""Times gridcube beside its peers, in turn, and prints each figure with its target.

Usage: compare.py [SECTION...]
"""

import gzip
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from operator import itemgetter
from pathlib import Path

from accuracy import accuracy, far_beyond, score, ship
from algorithm_choice import algorithm_choice
from commands import PROGRAM, ROOT, Figures, output_of, prediction_error, verdict
from growth import growth
from real_programs import real_programs
from slow_links import slow_links

ONE_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
SHARING = "mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -n".split()
FAT_TREE = "--topology fat-tree(nodes_per_switch=8,taper=2) --switching cut-through"


def gridcube(arguments: str, ranks: int = 0) -> list[Figures]:
    return runs_of(["mpirun", "-n", str(ranks)] if ranks else ONE_CORE, PROGRAM, arguments)


def runs_of(
    launcher: list[str], program: str, arguments: str, diagnoses: bool = False
) -> list[Figures]:
    """Its runs, each with the whole process's `process_s` and `max_rss_mib`."""
    # No peer has a diagnosis, so only `diagnosis` times that.
    if program == PROGRAM and arguments.startswith(("bench", "replay")) and not diagnoses:
        arguments += " --no-diagnosis"
    with tempfile.TemporaryDirectory() as folder:
        command = ["/usr/bin/time", "-f", "%M", "-o", f"{folder}/rss", *launcher]
        command += [program, *arguments.split()]
        start = time.perf_counter()
        lines = output_of([*command, "--json", "--out", f"{folder}/r.h5"])
        process = {
            "process_s": time.perf_counter() - start,
            "max_rss_mib": int(Path(folder, "rss").read_text()) / 1024,
        }
    return [json.loads(line) | process for line in lines.splitlines()]


def typical(arguments: str, ranks: int = 0) -> Figures:
    """The middle one of three."""
    runs = [gridcube(arguments, ranks)[0] for _ in range(3)]
    return sorted(runs, key=lambda run: float(run["process_s"]))[1]


def peer(arguments: str, launcher: list[str] = ONE_CORE) -> Figures:
    command = [*launcher, str(ROOT / "benchmarks/peers/run"), *arguments.split()]
    figures: Figures = json.loads(output_of(command))
    return figures


def show(work: str, ours: str, theirs: str, ratio: float, target: float) -> None:
    outcome = verdict(ratio >= target)
    print(f"{work}: {ours}; {theirs}; {ratio:.2f} times, target {target}: {outcome}")


def race(arguments: str, theirs: Figures, target: float) -> Figures:
    ours = typical(f"{arguments} --clock virtual")
    if theirs["peer"].startswith("smpi") and "checksum" in theirs:
        assert ours["value"] == theirs["checksum"], "the two computed different things"
    times = f"{ours['process_s']:.3f} s", f"{theirs['peer']} {theirs['wall_s']:.2f} s"
    show(arguments, *times, theirs["wall_s"] / ours["process_s"], target)
    return ours


def kernels() -> None:
    print(output_of([*ONE_CORE, str(ROOT / "build/benchmarks/kernel_benchmark")]), end="")
    efficiency = gridcube("bench pi --nodes 2", 2)[0]["efficiency"]
    print(f"pi on 2 ranks: efficiency {efficiency:.3f}, target 0.9")


def cube() -> None:
    for nodes, target in (1024, 20), (16384, 50):
        theirs = peer(f"smpi-exchange {nodes} 10 1024")
        race(f"bench exchange --nodes {nodes}", theirs, target)
    for program, size in ("pi", 10**8), ("sort", 2**22):
        theirs = peer(f"smpi-{program} 16384 {size}")
        ours = race(f"bench {program} --size {size} --nodes 16384", theirs, 10)
        memory = ours["max_rss_mib"], theirs["max_rss_mib"]
        show("  memory", f"{memory[0]:.0f} MiB", f"{memory[1]:.0f} MiB", memory[1] / memory[0], 10)
    million = gridcube("bench pi --nodes 1048576 --clock virtual")[0]
    print(
        f"pi on 1,048,576 nodes: {million['process_s']:.2f} s, "
        f"{million['max_rss_mib']:.0f} MiB, target under 1024"
    )


def balance() -> None:
    for grid, pes in ("2/5/25", 250), ("10/10/100", 10000):
        theirs = peer(f"s4u-farm {pes} 1000000")
        for policy, target in ("central", 10), ("hierarchical", 3):
            race(f"balance --grid {grid} --tasks 1e6 --policy {policy}", theirs, target)


def dispatch() -> None:
    ours = typical(
        "balance --grid 1/1/2 --speed 1 --tasks 2e6 --instructions 0 --bytes 0 "
        "--homes root --policy central --time-scale 1",
        ranks=2,
    )
    rate = ours["tasks"] / ours["wall_s"]
    work = f"empty tasks on 2 ranks, {ours['migrations'] / ours['tasks']:.0%} on the second"
    for arguments, target in ("mpi4py-farm 2 100000 0", 20), ("mpi-farm 2 2000000 0", 0.5):
        theirs = peer(arguments, [])
        their_rate = f"{theirs['peer']} {theirs['tasks_per_s']:.3g}/s"
        show(work, f"{rate:.3g}/s", their_rate, rate / theirs["tasks_per_s"], target)


def ranks() -> None:
    arguments = "bench exchange --nodes 65536 --clock virtual"
    pairs = [[gridcube(arguments, n)[0]["process_s"] for n in (1, 2)] for _ in range(3)]
    one, two = (statistics.median(times) for times in zip(*pairs))
    show(arguments, f"{two:.2f} s on 2 ranks", f"{one:.2f} s on 1", one / two, 1.6)


def show_at_most(work: str, figure: float, unit: str, limit: float) -> None:
    print(f"{work}: {figure:.2f} {unit}, target at most {limit}: {verdict(figure <= limit)}")


def in_turn(arguments: str, *ways: tuple[list[str], str]) -> list[Figures]:
    """For each launcher and program, the middle one of three runs."""
    rounds = [[runs_of(*way, arguments)[0] for way in ways] for _ in range(3)]
    return [sorted(runs, key=lambda run: float(run["process_s"]))[1] for runs in zip(*rounds)]


def all_to_all(algorithm: str, nodes: int, ranks_per_node: int) -> str:
    return (
        f"bench alltoall --bytes 4KiB --nodes {nodes} --ranks-per-node {ranks_per_node} "
        f"{FAT_TREE} --algorithm alltoall={algorithm}"
    )


def large_collectives() -> None:
    theirs = peer("smpi-alltoall 32 32 4096")
    pairwise = race(all_to_all("pairwise", 32, 32), theirs, 30)
    assert pairwise["messages"] == theirs["messages"], "the patterns differ"
    linear = typical(f"{all_to_all('linear', 32, 32)} --clock virtual")
    for name, small in ("pairwise", pairwise), ("linear", linear):
        large = gridcube(f"{all_to_all(name, 128, 128)} --clock virtual")[0]
        small_ns, large_ns = (1e9 * run["process_s"] / run["messages"] for run in (small, large))
        print(f"{name} all-to-all on 128 nodes of 128 ranks: {large['process_s']:.1f} s")
        show_at_most("  memory", large["max_rss_mib"], "MiB", 1024)
        each = f"  a message, {large_ns:.0f} ns against {small_ns:.0f} ns on 32 nodes of 32"
        show_at_most(each, large_ns / small_ns, "times", 2)
    allreduce = "bench allreduce --bytes 8 --nodes 8192 --ranks-per-node 128"
    million = gridcube(f"{allreduce} {FAT_TREE} --clock virtual")[0]
    show_at_most(f"{allreduce}, {million['process_s']:.1f} s", million["max_rss_mib"], "MiB", 2048)


def against_release() -> None:
    before = os.environ.get("GRIDCUBE_BEFORE")
    if not before:
        print("Set GRIDCUBE_BEFORE to the gridcube of release 0.1.0 to compare with it.")
        return
    for arguments in (
        "bench exchange --nodes 1024",
        "bench exchange --nodes 16384",
        "bench pi --size 1e8 --nodes 16384",
        "bench sort --size 4194304 --nodes 16384",
        "bench pi --nodes 1048576",
        "balance --grid 2/5/25 --tasks 1e6 --policy central",
        "balance --grid 2/5/25 --tasks 1e6 --policy hierarchical",
        "balance --grid 10/10/100 --tasks 1e6 --policy central",
        "balance --grid 10/10/100 --tasks 1e6 --policy hierarchical",
    ):
        runs = in_turn(f"{arguments} --clock virtual", (ONE_CORE, PROGRAM), (ONE_CORE, before))
        now, then = (run["process_s"] for run in runs)
        show_at_most(f"{arguments}, {now:.3f} s against {then:.3f} s", now / then, "times", 1.1)


def emulated_figures(run: Figures) -> Figures:
    real = "ranks", "oversubscribed", "wall_s", "process_s", "max_rss_mib"
    return {key: value for key, value in run.items() if key not in real}


def shared_runs() -> None:
    for work in (
        "bench alltoall --bytes 4KiB --nodes 32 --machine infiniband",
        "bench allgather --bytes 32KiB --nodes 16 --machine archer2",
        all_to_all("pairwise", 64, 64),
        f"{all_to_all('pairwise', 64, 64)} --latency 100us",
    ):
        launchers = ((["mpirun", "-n", n], PROGRAM) for n in "12")
        one, two = in_turn(f"{work} --clock virtual", *launchers)
        assert emulated_figures(one) == emulated_figures(two), "two ranks gave other figures"
        times = f"{two['process_s']:.2f} s on 2 ranks", f"{one['process_s']:.2f} s on 1"
        show(work, *times, one["process_s"] / two["process_s"], 1.6)

    arguments = f"{all_to_all('pairwise', 64, 32)} --clock virtual"
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
    launcher = ["taskset", "-c", ",".join(cores), *SHARING]
    loop = ["sh", "-c", "while :; do :; done"]
    busy = [subprocess.Popen(["taskset", "-c", core, *loop]) for core in cores]
    try:
        one, eight = in_turn(arguments, *(([*launcher, n], PROGRAM) for n in "18"))
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert emulated_figures(one) == emulated_figures(eight), "eight ranks gave other figures"
    work = f"8 ranks on 2 busy cores, {eight['process_s']:.2f} s against {one['process_s']:.2f} s"
    show_at_most(f"{work} on 1", eight["process_s"] / one["process_s"], "times", 3)


def clusters() -> None:
    large_collectives()
    against_release()
    shared_runs()


def lammps() -> None:
    with tempfile.TemporaryDirectory() as folder:
        recording = f"{folder}/lammps.h5"
        launcher = [*SHARING, "256"]
        program = ["lmp", "-in", str(ROOT / "benchmarks/lennard-jones.lammps"), "-log", "none"]
        record = [PROGRAM, "record", "--out", recording, "--"]
        output_of([*launcher, "-x", "OMP_NUM_THREADS=1", *record, *program])
        for cores in 128, 32, 1:
            machine = f"--ranks-per-node {cores} {FAT_TREE}"
            run = gridcube(f"replay {recording} {machine} --no-tolerance")[0]
            print(
                f"{256 // cores} nodes of {cores}: emulated time_s {run['time_s']:.4f}, "
                f"network_bytes {run['network_bytes']:,}"
            )


def prediction_round(machine: str) -> Iterator[tuple[str, tuple[float, float]]]:
    output_of(["mpirun", "-n", "2", PROGRAM, "calibrate", "--out", machine, "--force"])
    for name, sizes in ("pi", "3e7,3e8"), ("sort", "3e6,1e7"), ("stencil", "3e6,1e7"):
        for size, cores in itertools.product(sizes.split(","), (1, 2)):
            work = f"bench {name} --size {size}"
            real = gridcube(f"{work} --nodes {cores} --repeat 11 --clock wall", 2)[0]
            node = f"--machine {machine} --nodes 1 --ranks-per-node {cores}"
            emulated = gridcube(f"{work} --clock virtual {node}")[0]
            yield f"{name} {size} on {cores}", (real["time_s"], emulated["time_s"])


def prediction() -> None:
    """A shared machine's speed drifts, so each round calibrates again."""
    with tempfile.TemporaryDirectory() as folder:
        rounds = [dict(prediction_round(f"{folder}/machine.toml")) for _ in range(5)]
    print("The round with the median error, of five:")
    for work in rounds[0]:
        pairs = sorted((times[work] for times in rounds), key=lambda pair: pair[1] / pair[0])
        spread = max(pairs)[0] / min(pairs)[0] - 1
        print(f"{work}: {prediction_error(*pairs[2])}; the real runs differ by {spread:.0%}")


def reservations() -> None:
    print(output_of([*ONE_CORE, str(ROOT / "build/benchmarks/calendar_benchmark")]), end="")
    trace = Path(os.environ.get("GRIDCUBE_DATA", "."), "KTH-SP2-1996.swf.gz")
    if not trace.exists():
        print(f"Set GRIDCUBE_DATA to a folder with {trace.name} to time its replay.")
        return
    text = gzip.decompress(trace.read_bytes())
    start = time.perf_counter()
    subprocess.run([*ONE_CORE, "gzip", "-9"], input=text, stdout=subprocess.DEVNULL, check=True)
    gzip_s = time.perf_counter() - start
    for options, target in ("--policy easy", 4), ("--reserved 0.3", 0.2):
        ours = typical(f"schedule --workload {trace} {options}")["process_s"]
        show(f"KTH {options}", f"{ours:.3f} s", f"gzip -9 {gzip_s:.3f} s", gzip_s / ours, target)


def elapsed(command: list[str]) -> float:
    """The least of three times that mpi_tour reports."""
    return min(float(output_of(command).split()[-1]) for _ in range(3))


def replay() -> None:
    tour = str(ROOT / "build/tests/mpi_tour")
    with tempfile.TemporaryDirectory() as folder:
        machine, recording = f"{folder}/machine.toml", f"{folder}/app.h5"
        two = ["mpirun", "-n", "2"]
        record = [PROGRAM, "record", "--force", "--out", recording, "--"]
        output_of([*two, PROGRAM, "calibrate", "--out", machine])
        for mode, rounds in ("even", "100"), ("uneven", "100"), ("ping-pong", "5000"):
            real = elapsed([*two, tour, mode, rounds])
            output_of([*ONE_CORE, *SHARING, "2", *record, tour, mode, rounds])
            emulated = gridcube(f"replay {recording} --machine {machine}")[0]["time_s"]
            print(f"{mode}: {prediction_error(real, emulated)}")

        chatty = [tour, "chatty", "10000"]
        plain, recorded = elapsed([*two, *chatty]), elapsed([*two, *record, *chatty])
        print(
            f"a call every {plain * 100:.0f} us: {plain:.3f} s, recorded {recorded:.3f} s, "
            f"{recorded / plain - 1:+.1%}, target under 3%"
        )

        exchange = f"{folder}/exchange"
        output_of(["mpicxx", "-O2", str(ROOT / "benchmarks/peers/exchange.cpp"), "-o", exchange])
        output_of([*SHARING, "256", *record, exchange, "300", "1024"])
        ours = typical(f"replay {recording} --no-tolerance")
        theirs = peer("smpi-exchange 256 300 1024")
        assert ours["point_to_point_messages"] == theirs["messages"], "the patterns differ"
        times = f"{ours['process_s']:.3f} s", f"{theirs['peer']} {theirs['wall_s']:.2f} s"
        show("exchange on 256 ranks", *times, theirs["wall_s"] / ours["process_s"], 25)


def diagnosis() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for program, mode, ranks in (
            ("mpi_patterns", "exchange 1000 1024", 64),
            ("mpi_tour", "tour 5000", 8),
        ):
            command = [str(ROOT / "build/tests" / program), *mode.split()]
            record = [PROGRAM, "record", "--out", f"{folder}/{program}.h5", "--"]
            output_of([*SHARING, str(ranks), *record, *command])
        for arguments in (
            f"replay {folder}/mpi_patterns.h5 --no-tolerance",
            f"replay {folder}/mpi_tour.h5 --no-tolerance",
            "bench exchange --nodes 16384 --clock virtual",
            "bench pi --nodes 1048576 --clock virtual",
            f"{all_to_all('pairwise', 32, 32)} --clock virtual",
        ):
            rounds_of_both = [
                [runs_of(ONE_CORE, PROGRAM, arguments, on)[0] for on in (True, False)]
                for _ in range(3)
            ]
            on, off = (min(runs, key=itemgetter("process_s")) for runs in zip(*rounds_of_both))
            work = (
                f"{arguments}: {on['process_s']:.3f} s and {on['max_rss_mib']:.0f} MiB, without "
                f"{off['process_s']:.3f} s and {off['max_rss_mib']:.0f} MiB"
            )
            show_at_most(work, on["process_s"] / off["process_s"], "times", 3)


def study() -> None:
    runs_s = gridcube("balance --clock virtual --tasks 4000 --seed 1..1000")[0]["process_s"]
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "s.toml")
        plan.write_text("run = 'balance'\nclock = 'virtual'\ntasks = 4000\nseed = '1..1000'")
        start = time.perf_counter()
        output_of([*ONE_CORE, PROGRAM, "study", str(plan), "--out", f"{folder}/out"])
        study_s = time.perf_counter() - start
    print(
        f"1,000 points: {study_s:.1f} s as a study, {runs_s:.1f} s as one sweep, "
        f"{study_s / runs_s - 1:+.0%}, target under 10%"
    )


def farm_rate(commands: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "list").write_text("true\n" * commands)
        # The peers have this locale, in which bash starts a tenth sooner.
        launcher = ["env", "LC_ALL=C", "mpirun", "-n", "2"]
        run = runs_of(launcher, PROGRAM, f"farm {folder}/list --journal {folder}/j.db")[0]
    return commands / float(run["process_s"])


def farm() -> None:
    def peer_rate(name: str, commands: int) -> float:
        return commands / float(peer(f"{name} 2 {commands}", [])["wall_s"])

    pairs = [(farm_rate(20000), peer_rate("xargs-farm", 20000)) for _ in range(3)]
    rate, xargs = (statistics.median(rates) for rates in zip(*pairs))
    parallel = peer_rate("parallel-farm", 2000)
    for name, theirs, target in ("xargs", xargs, 1), ("GNU parallel", parallel, 5):
        show("true on 2 ranks", f"{rate:.0f}/s", f"{name} {theirs:.0f}/s", rate / theirs, target)


SECTIONS: list[Callable[[], None]] = [
    kernels, cube, balance, dispatch, ranks, growth, prediction, reservations, replay, study,
    farm, clusters, lammps, accuracy, algorithm_choice, slow_links, real_programs, diagnosis,
]
# These run only when they are named. `score` is the first part of `accuracy`.
PARTS: list[Callable[[], None]] = [score, far_beyond, ship]


def name_of(section: Callable[[], None]) -> str:
    return section.__name__.replace("_", "-")


def main() -> None:
    by_name = {name_of(section): section for section in SECTIONS + PARTS}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(f"the sections are: {' '.join(by_name)}")
    print("Times are real, on the wall clock, unless they say emulated.")
    for name in sys.argv[1:] or list(map(name_of, SECTIONS)):
        print(f"\n== {name}", flush=True)
        by_name[name]()


if __name__ == "__main__":
    main()
