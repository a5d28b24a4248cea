"""Times every command on a tiny input, and on awkward shapes at one size and at ten times that.

Usage: growth.py [WORD...], to time only the cases that hold all the words.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BUILD = Path(__file__).resolve().parent.parent / "build"
PATIENCE_S = 30


class Case(NamedTuple):
    """Shell lines, in which $n is the size. Only `arguments` is timed."""

    size: int
    arguments: str
    setup: str = ""


def rows(header: str, row: str, file: str = "in") -> str:
    """`row` is an awk expression of $1, which counts the rows."""
    return f"(echo '{header}'; seq $n | awk '{{print {row}}}') > {file}"


def made_by(arguments: str) -> str:
    return f"gridcube {arguments} --out in.h5"


def recorded(arguments: str) -> str:
    return f"mpirun --oversubscribe -n 2 gridcube record --out in.h5 -- mpi_tour {arguments}"


BALANCE = "balance --clock virtual"
BENCH = "bench --clock virtual"
BOOK = "reserve book c.db --nodes 1 --duration 1h --earliest-start now+1d --deadline now+9000d"
CALENDAR = f"gridcube reserve init c.db --nodes 16; gridcube {BOOK} --jobs $n"
TASKS = made_by(f"{BALANCE} --policy none --tasks $n")
JOBS = made_by("schedule --jobs $n")
SEEDS = f"{BALANCE} --policy none --grid 1/1/2 --tasks 4 --seed 1..$n"
FARM = "gridcube farm --template 'echo {}' --range 1..$n --journal j.db"
SHAPES = [
    "--grid 1/1/$n --tasks $((10 * n)) --load 0.9 --homes skewed",
    "--grid 1/$n/1 --tasks $((10 * n)) --load 0.9 --homes skewed",
    "--grid $n/1/1 --tasks $((10 * n)) --homes skewed",
    "--grid 2/2/$((n / 4)) --tasks $((10 * n)) --homes one",
    "--tasks $((20 * n)) --homes one --instructions 1 --speed 1",
    "--tasks $((20 * n)) --homes one --load 2 --bytes 1GB",
    "--tasks $((20 * n)) --homes root --load 2 --order shortest --instructions 'pareto(1,1.2)'",
]
SWF_JOB = '$1, $1 * 60, 5, 1 + $1 % 977, 1 + $1 % 7, "-1 -1 -1 1000 -1 1 3 1 1 1 1 -1 -1"'
DATE = 'strftime("%Y-%m-%dT%H:%M:%S", 1e9 + 60 * $1)'
BATSIM_JOB = r'",{\"id\":" $1 ",\"subtime\":" $1 ",\"res\":1,\"profile\":\"p\"}"'
BATSIM = (
    rows('{"nb_res":64,"profiles":{"p":{"type":"delay","delay":9}},"jobs":[', BATSIM_JOB)
    + "; echo ']}' >> in; sed '2s/,//' in | tr -d '\\n' > in.json"
)

CASES = [
    *(
        Case(3000, f"{BALANCE} --policy {policy} {shape}")
        for policy in ("hierarchical", "adaptive", "central", "stealing", "ideal")
        for shape in SHAPES
    ),
    Case(400, f"{BALANCE} --policy adaptive --grid 1/1/$n --tasks $((9 * n)) --mtbf 1h --mttr 1m"),
    Case(400, f"{BALANCE} --policy adaptive --grid 1/$n/1 --tasks $((9 * n)) --mtbf 1h --mttr 1m"),
    Case(100000, f"{BALANCE} --policy none --workload in", rows("id,instructions", '$1 ",1.5"')),
    Case(
        10000,
        f"{BALANCE} --policy none --tasks 100 --platform in",
        rows("<platform>", r'"<host id=\"" $1 "\" speed=\"1Gf\"/>"') + "; echo '</platform>' >> in",
    ),
    Case(
        3000,
        f"{BALANCE} --policy none --tasks 100 in",
        rows("", r'"[[event]]\nat=" $1 "\naction=\"speed\"\nspeed=1\ntarget=\"0/0/0\""'),
    ),
    Case(1000, SEEDS),
    Case(1000, f"{BENCH} pi --nodes 2 --size 1..$n"),
    Case(10, f"{BENCH} exchange --nodes 2048 --rounds $n"),
    Case(100000, f"{BENCH} exchange --nodes 1024 --bytes $n"),
    Case(100000, f"{BENCH} pi --size 1e6 --nodes $n"),
    Case(10000, f"{BENCH} sort --size $((100 * n)) --nodes $n --topology fat-tree"),
    Case(4000, f"{BENCH} stencil --scaling weak --size 100 --nodes $n --topology torus2d"),
    Case(20000, f"{BENCH} traffic --pattern all-to-one --nodes $n"),
    Case(20000, f"{BENCH} traffic --pattern all-to-one --nodes $n --topology complete"),
    Case(400000, "topology hypercube,torus3d,fat-tree,complete --nodes $n"),
    Case(100000, "route --topology ring --nodes $n 0 $((n / 2))"),
    Case(100000, "schedule --workload in.swf --nodes 64", rows(";", SWF_JOB, "in.swf")),
    Case(
        30000,
        "schedule --workload in --nodes 64",
        rows("JobID|Submit|Start|Elapsed|NNodes", f'$1 "|" {DATE} "|" {DATE} "|00:01:39|1"'),
    ),
    Case(30000, "schedule --workload in.json", BATSIM),
    Case(20000, "schedule --jobs $n --load 5"),
    Case(50000, "schedule --jobs $n --nodes $n --width 1 --load 20"),
    Case(5000, "schedule --jobs $n --nodes $n --width 'lognormal(8,2)' --load 20"),
    Case(5000, "schedule --jobs $n --reserved 0.5 --flexibility 1000 --load 1.2"),
    Case(5000, "schedule --jobs $n --reserved 0.5 --flexibility 4 --load 1.2 --placement latest"),
    Case(20000, "schedule --jobs $n --reserved 0.3 --mtbf 30d"),
    Case(
        20000,
        "schedule --requests in --nodes 64",
        rows("latest,duration,nodes", '"1e9," 1 + $1 * 7919 % 1000 "," 1 + $1 * 31 % 64'),
    ),
    Case(
        20000,
        "schedule --requests in --nodes 64",
        rows("latest,duration,nodes", '"," 1 + $1 * 7919 % 1000 "," 1 + $1 * 31 % 64'),
    ),
    Case(10000, BOOK, CALENDAR),
    Case(10000, "reserve query c.db --nodes 16 --duration 2d", CALENDAR),
    Case(10000, "reserve list c.db", CALENDAR),
    Case(10000, "reserve cancel c.db 1", CALENDAR),
    Case(1000, "replay in.h5", recorded("tour $n")),
    Case(5000, "replay in.h5", recorded("backlog $n")),
    Case(300, "farm --template 'true {}' --range 1..$n"),
    Case(300, "output j.db", FARM),
    *(
        Case(100000, f"export in.h5 --table tasks --format {form}", TASKS)
        for form in ("csv", "json", "perfetto")
    ),
    *(Case(50000, f"export in.h5 --format {form}", JOBS) for form in ("swf", "evalys")),
    Case(500, "export in.h5", made_by(SEEDS)),
    Case(500, "export in.h5 --table tasks", made_by(SEEDS)),
    Case(500, "report in.h5", made_by(SEEDS)),
    Case(500, "report in.h5", made_by(f"{BENCH} pi --nodes 1,2 --size 1..$n")),
    Case(100000, "report in.h5", TASKS),
    Case(50000, "report in.h5", made_by("schedule --jobs $n --reserved 0.3")),
    Case(100, "study in", "echo \"run='bench pi'\nclock='virtual'\nranks=2\nsize='1..$n'\" > in"),
]

TINY = [
    Case(0, "--help"),
    Case(0, BALANCE),
    Case(0, f"{BENCH} pi --size 1e6"),
    Case(0, "schedule"),
    Case(0, "route 6 13"),
    Case(0, "topology hypercube"),
    Case(10, BOOK, CALENDAR),
    Case(10, "reserve list c.db", CALENDAR),
    Case(1, "replay in.h5", recorded("tour")),
    Case(2, "output j.db", FARM),
    Case(2000, "export in.h5 --table tasks", TASKS),
    Case(2000, "report in.h5", TASKS),
]


def measure(case: Case, size: int) -> tuple[float, float]:
    """Seconds and MiB. Infinite seconds if it failed or took too long."""
    variables = os.environ | {"n": str(size), "PATH": f"{BUILD}:{BUILD}/tests:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:

        def run(line: str) -> int:
            return subprocess.call(
                ["bash", "-ec", line], cwd=folder, env=variables, stdout=subprocess.DEVNULL
            )

        status = run(case.setup)
        start = time.perf_counter()
        status += run(f"/usr/bin/time -qf %M -o rss timeout {PATIENCE_S} gridcube {case.arguments}")
        seconds = time.perf_counter() - start
        return float("inf") if status else seconds, int(Path(folder, "rss").read_text()) / 1024


def growth(*words: str) -> None:
    for case in TINY + CASES:
        if not all(word in case.arguments for word in words):
            continue
        if case in TINY:
            seconds = min(measure(case, case.size)[0] for _ in range(3))
            print(f"{seconds:7.3f} s, target under 0.1: {case.arguments}")
            continue
        (few, _), (many, mib) = measure(case, case.size), measure(case, 10 * case.size)
        print(
            f"{few:7.3f} s to {many:6.2f} s ({many / few:4.1f} times), {mib:4.0f} MiB: "
            f"n = {case.size}, {case.arguments}"
        )


if __name__ == "__main__":
    growth(*sys.argv[1:])
