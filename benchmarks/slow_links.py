"""Predicts programs on two test hosts with a slowed link, from recordings in shared memory."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from commands import PROGRAM, ROOT, figures_of, output_of, prediction_error

APPLICATIONS = ROOT / "benchmarks/applications"
LOCAL_HOSTS = str(ROOT / "scripts/local-hosts")
RATES_MBIT = 400, 100
RUNS = 5
Command = list[str]


def build(name: str, folder: str, *flags: str) -> str:
    source, built = str(APPLICATIONS / f"{name}.cpp"), f"{folder}/{name}"
    output_of(["mpicxx", "-std=c++17", "-O3", "-DOMPI_SKIP_MPICXX", *flags, source, "-o", built])
    return built


def programs_in(folder: str) -> dict[str, Command]:
    melt = str(APPLICATIONS / "melt.lammps")
    return {
        "LAMMPS": ["lmp", "-in", melt, "-log", "none", "-screen", "none"],
        "conjugate gradient": [build("conjugate_gradient", folder)],
        "bucket sort": [build("bucket_sort", folder)],
    }


@contextmanager
def two_hosts(folder: str, rate_mbit: int) -> Iterator[Command]:
    """Gives the launcher of one rank on each."""
    output_of([LOCAL_HOSTS, "start", folder, "2"])
    try:
        shaper = f"tc qdisc add dev eth0 root tbf rate {rate_mbit}mbit burst 16k latency 200ms"
        for host in "host1", "host2":
            output_of([LOCAL_HOSTS, "exec", folder, host, *shaper.split()])
        # scripts/one-host.sh has left MPI nothing but shared memory.
        mpirun = ["env", "-u", "OMPI_MCA_btl", LOCAL_HOSTS, "mpirun", folder]
        yield [*mpirun, "-n", "2", "--map-by", "ppr:1:node", "-x", "OMP_NUM_THREADS=1"]
    finally:
        output_of([LOCAL_HOSTS, "stop", folder])


def real_s(launcher: Command, timer: str, program: Command) -> float:
    """The slower rank's time from MPI_Init to MPI_Finalize."""
    output = output_of([*launcher, "env", f"LD_PRELOAD={timer}", *program])
    first, second = map(float, re.findall(r"mpi_span_s (\S+)", output))
    return max(first, second)


def record(launcher: Command, program: Command, out: str) -> str:
    output_of([*launcher, PROGRAM, "record", "--out", out, "--", *program])
    return out


def emulated_s(recording: str, machine: str) -> float:
    replay = ["replay", recording, "--machine", machine, "--no-tolerance"]
    return float(figures_of([*replay, "--out", f"{machine}.h5", "--force"])["time_s"])


def calibrate(launcher: Command, machine: str) -> None:
    output_of([*launcher, PROGRAM, "calibrate", "--out", machine])


def slow_links() -> None:
    if os.geteuid() != 0:
        print("Run this as root, which the test hosts' network namespaces need.")
        return
    print(f"Each time is the least of {RUNS} runs, or of the replays of {RUNS} recordings.")
    with tempfile.TemporaryDirectory() as folder:
        programs = programs_in(folder)
        timer = build("mpi_span", folder, "-shared", "-fPIC")
        one_host = ["mpirun", "-n", "2", "-x", "OMP_NUM_THREADS=1"]
        recordings = {}
        for name, program in programs.items():
            files = (f"{folder}/{name} {run}.h5" for run in range(RUNS))
            recordings[name] = [record(one_host, program, file) for file in files]
            measured = min(real_s(one_host, timer, program) for _ in range(RUNS))
            print(f"{name} in shared memory: measured {measured:.4f} s")
        for rate in RATES_MBIT:
            machine = f"{folder}/{rate}.toml"
            with two_hosts(f"{folder}/hosts", rate) as launcher:
                calibrate(launcher, machine)
                for name, program in programs.items():
                    measured = min(real_s(launcher, timer, program) for _ in range(RUNS))
                    emulated = min(emulated_s(file, machine) for file in recordings[name])
                    print(f"{name} at {rate} Mbit/s: {prediction_error(measured, emulated)}")
