"""Records Debian's own MPI programs, and holds the replays against their real runs."""

import csv
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path

from commands import PROGRAM, Figures, figures_of, output_of, verdict
from slow_links import APPLICATIONS, Command, build, calibrate, real_s

PAIRS = 7
TWO_RANKS = ["mpirun", "-n", "2"]
MONITORING = {"enable": "2", "enable_output": "3", "filename": "counts"}
# The linear all-to-all starts persistent sends, which the monitoring takes for the program's own.
PAIRWISE = {"use_dynamic_rules": "1", "alltoall_algorithm": "2", "alltoallv_algorithm": "2"}
MOST_OVERHEAD = {"LAMMPS": 0.03, "GROMACS": 0.03, "hpcc": 0.10}


def quietly(command: Command) -> None:
    subprocess.run(command, check=True, capture_output=True)


def gromacs(steps: int) -> Command:
    # Its own tuning would make the work depend on the timing.
    options = "-notunepme -dlb no -npme 0 -ntomp 1 -pin off -noconfout -nobackup -quiet"
    return ["gmx_mpi", "mdrun", "-nsteps", str(steps), *options.split()]


def prepare_inputs() -> dict[str, Command]:
    shutil.copy(APPLICATIONS / "water.top", "topol.top")
    # Three whole boxes of equilibrated water each way, so that no molecules overlap.
    quietly("gmx solvate -cs spc216.gro -box 5.58618 -o conf.gro -p topol.top".split())
    quietly(["gmx", "grompp", "-f", str(APPLICATIONS / "water.mdp")])
    melt = (APPLICATIONS / "melt.lammps").read_text()
    Path("melt").write_text(melt.replace("0 10 0 10 0 10", "0 14 0 14 0 14"))
    return {
        "LAMMPS": "lmp -in melt -log none -screen none".split(),
        "GROMACS": gromacs(200),
        "hpcc": ["hpcc"],
        "Quantum ESPRESSO": ["pw.x", "-in", str(APPLICATIONS / "silicon.pw")],
        "Meep": ["meep", str(APPLICATIONS / "waveguide.meep")],
    }


def set_hpcc_grid(order: int, rows: int, columns: int) -> None:
    text = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    for name, value in ("Ns", order), ("Ps", rows), ("Qs", columns):
        text = re.sub(rf"(?m)^\d+ +{name}$", f"{value} {name}", text)
    Path("hpccinf.txt").write_text(text)


def record(ranks: int, program: Command, out: str, options: Command) -> str:
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks), *options]
    quietly([*launcher, PROGRAM, "record", "--force", "--out", out, "--", *program])
    return out


def replay(*arguments: str) -> Figures:
    options = "--machine here.toml --no-tolerance --force --out replay.h5"
    return figures_of(["replay", *arguments, *options.split()])


def compare_counts(program: Command, ranks: int) -> str:
    """Between every two ranks, in one run that is both recorded and monitored."""
    options = ["--mca", "pml", "ob1,monitoring"]
    for name, value in MONITORING.items():
        options += ["--mca", f"pml_monitoring_{name}", value]
    for name, value in PAIRWISE.items():
        options += ["--mca", f"coll_tuned_{name}", value]
    replay(record(ranks, program, "counted.h5", options))
    ours: Counter[tuple[str, ...]] = Counter()
    table = output_of([PROGRAM, "export", "replay.h5", "--table", "matrix"])
    for row in csv.DictReader(table.splitlines()):
        for unit in "messages", "bytes":
            ours[row["from"], row["to"], unit] = int(row[unit])
    theirs: Counter[tuple[str, ...]] = Counter()
    for rank in range(ranks):
        lines = Path(f"counts.{rank}.prof").read_text()
        for *pair, size, count in re.findall(r"(?m)^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+)", lines):
            theirs.update({(*pair, "messages"): int(count), (*pair, "bytes"): int(size)})
    counts = [sum(n for key, n in all.items() if key[2] == "messages") for all in (ours, theirs)]
    return f"{ranks} ranks: {counts[0]} messages, monitored {counts[1]}: {verdict(ours == theirs)}"


def timed(launcher: Command, timer: str, program: Command) -> tuple[float, float]:
    """From MPI_Init to MPI_Finalize, and the whole launch."""
    start = time.perf_counter()
    return real_s(launcher, timer, program), time.perf_counter() - start


def compare_times(name: str, program: Command, timer: str) -> None:
    real: list[tuple[float, float]] = []
    recorded: list[tuple[float, float]] = []
    emulated: list[float] = []
    for _ in range(PAIRS):
        real.append(timed(TWO_RANKS, timer, program))
        recorder = [PROGRAM, "record", "--force", "--out", "timed.h5", "--"]
        recorded.append(timed(TWO_RANKS, timer, [*recorder, *program]))
        emulated.append(replay("timed.h5")["time_s"])
    real_span, real_launch = (min(times) for times in zip(*real))
    recorded_span, recorded_launch = (min(times) for times in zip(*recorded))
    error = min(emulated) / real_span - 1
    print(
        f"  measured {real_span:.3f} s (slowest {max(real)[0]:.3f} s), "
        f"emulated {min(emulated):.3f} s, {error:+.1%}, target 5%: {verdict(abs(error) <= 0.05)}"
    )
    overhead = recorded_span / real_span - 1
    most = MOST_OVERHEAD.get(name)
    target = f", target {most:.0%}: {verdict(overhead < most)}" if most else ""
    after = recorded_launch - recorded_span - (real_launch - real_span)
    print(f"  recording adds {overhead:+.1%}{target}; and {after:.2f} s outside the run")


def compare_startup() -> None:
    """The subtraction has recordings of no steps that --startup has not seen."""

    def repeats(ranks: int, steps: int, name: str) -> list[str]:
        return [record(ranks, gromacs(steps), f"{name}{i}.h5", []) for i in range(3)]

    times: dict[str, dict[int, float]] = {"whole": {}, "subtracted": {}, "startup": {}, "loop": {}}
    for ranks in 1, 2, 8:
        run = repeats(ranks, 100, "run")
        times["whole"][ranks] = whole = replay(*run)["time_s"]
        times["subtracted"][ranks] = whole - replay(*repeats(ranks, 0, "none"))["time_s"]
        times["startup"][ranks] = replay(*run, "--startup", *repeats(ranks, 0, "none"))["time_s"]
        # One rank makes no MPI calls in its loop.
        if ranks > 1:
            times["loop"][ranks] = replay(*run, "--region", "loop")["time_s"]
    for way, base in ("startup", 1), ("loop", 2):
        whole, wanted, ours = (times[k][base] / times[k][8] for k in ("whole", "subtracted", way))
        is_close = abs(ours / wanted - 1) < 0.1
        print(
            f"GROMACS, emulated speedup on 8 ranks over {base}: whole {whole:.2f}, subtracted "
            f"{wanted:.2f}, by {way} {ours:.2f}, target 10%: {verdict(is_close)}"
        )


def real_programs() -> None:
    """GRIDCUBE_PROGRAMS may name some of them, with commas between."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"Each time is the least of {PAIRS} runs on 2 ranks, plain and recorded in turn.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        programs = prepare_inputs()
        wanted = os.environ.get("GRIDCUBE_PROGRAMS", ",".join(programs)).split(",")
        timer = build("mpi_span", folder, "-shared", "-fPIC")
        calibrate(TWO_RANKS, "here.toml")
        for name in wanted:
            print(name)
            set_hpcc_grid(2000, 1, 2)
            compare_times(name, programs[name], timer)
            print(" ", compare_counts(programs[name], 2))
            set_hpcc_grid(500, 4, 8)
            print(" ", compare_counts(programs[name], 32))
        if "GROMACS" in wanted:
            compare_startup()
