"""Describes a machine to SimGrid's SMPI, and times MPI calls on it. See peers/README.md."""

import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from commands import ROOT, output_of
from machines import Machine

# In seconds and bytes a second. A factor's name ends with the size from which it holds.
Costs = dict[str, float]
BANDWIDTH_STEPS = 0, 192, 1536, 12288, 98304, 786432
LATENCY_STEPS = 0, 1536, 12288

SETTINGS = (
    "contexts/stack-size:64",
    "contexts/guard-size:0",
    "network/crosstraffic:no",
    "network/TCP-gamma:1e12",
    "smpi/privatization:no",
    "smpi/simulate-computation:no",
    "smpi/send-is-detached-thresh:0",
    "smpi/wtime:0",
)


class OutOfTime(Exception):
    pass


class Platform(NamedTuple):
    machine: Machine
    costs: Costs

    def between_switches(self, source: int, target: int) -> list[str]:
        if source == target:
            return []
        if self.machine.network == "fat-tree":
            return [f"leaf-up{source}", f"leaf-down{target}"]
        if self.machine.network == "dragonfly":
            assert max(source, target) < self.machine.switches_per_group, "more than one group"
            return [f"cable{source}-{target}"]
        differing = source ^ target
        neighbour = source ^ (differing & -differing)
        return [f"cable{source}-{neighbour}", *self.between_switches(neighbour, target)]

    def route(self, source: int, target: int) -> list[str]:
        if source == target:
            return ["pair", f"memory{source}"]
        switches = (node // self.machine.nodes_per_switch for node in (source, target))
        return [f"port-out{source}", *self.between_switches(*switches), f"port-in{target}"]

    def link(self, name: str) -> str:
        bandwidth, latency, sharing = self.costs["port"], self.costs["link_latency"], "SHARED"
        if name == "pair":
            bandwidth, latency, sharing = self.costs["pair"], self.costs["node_latency"], "FATPIPE"
        elif name.startswith("memory"):
            bandwidth, latency = self.costs["memory"], 0
        elif name.startswith("leaf"):
            bandwidth *= self.machine.nodes_per_switch / self.machine.taper
        return (
            f'<link id="{name}" bandwidth="{bandwidth:.6g}Bps" latency="{latency:.6g}s" '
            f'sharing_policy="{sharing}"/>'
        )

    def xml(self, nodes: int) -> Iterator[str]:
        routes = {(a, b): self.route(a, b) for a in range(nodes) for b in range(nodes)}
        yield '<?xml version="1.0"?>'
        yield '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">'
        yield '<platform version="4.1"><zone id="machine" routing="Full">'
        for node in range(nodes):
            yield f'<host id="n{node}" speed="1Gf" core="{self.machine.cores}"/>'
        yield from map(self.link, sorted({name for links in routes.values() for name in links}))
        for (source, target), links in routes.items():
            yield f'<route src="n{source}" dst="n{target}" symmetrical="NO">'
            yield from (f'<link_ctn id="{name}"/>' for name in links)
            yield "</route>"
        yield "</zone></platform>"

    def settings(self) -> Iterator[str]:
        for name, steps in ("bw-factor", BANDWIDTH_STEPS), ("lat-factor", LATENCY_STEPS):
            factors = (f"{size}:{self.costs.get(f'{name}{size}', 1):.6g}" for size in steps)
            yield f"smpi/{name}:{';'.join(factors)}"
        for name in "os", "ois":
            yield f"smpi/{name}:0:{self.costs['overhead']:.6g}:0"


class Smpi:
    """Builds peers/timed_call.cpp in a folder, and runs it there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        source = str(ROOT / "benchmarks/peers/timed_call.cpp")
        flags = "-std=c++17", "-O2", "-DSMPI_NO_OVERRIDE_MALLOC"
        output_of(["smpicxx", *flags, source, "-o", str(folder / "timed_call")])

    def times(
        self, platform: Platform, selector: str, call: str, nodes: int, sizes: list[int],
        limit_s: int,
    ) -> dict[int, float]:
        """Simulated seconds by size, without the sizes that the selector refuses."""
        if not sizes:
            return {}
        ranks = 2 if call == "pingpong" else nodes * platform.machine.cores
        hosts = "".join(f"n{node}:{ranks // nodes}\n" for node in range(nodes))
        (self.folder / "hosts").write_text(hosts)
        (self.folder / "platform.xml").write_text("\n".join(platform.xml(nodes)))
        settings = *SETTINGS, *platform.settings(), f"smpi/coll-selector:{selector}"
        # A limit on processor time leaves out the same points on a busy machine as on an idle one.
        command = ["prlimit", f"--cpu={limit_s}", "--core=0", "smpirun", "-np", str(ranks)]
        command += ["-platform", "platform.xml", "-hostfile", "hosts", "--log=root.thres:error"]
        command += [f"--cfg={setting}" for setting in settings]
        command += ["./timed_call", call, *map(str, sizes)]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if run.returncode == 128 + signal.SIGKILL:
            raise OutOfTime
        # Some algorithms throw on a number of ranks that they cannot serve.
        if run.returncode != 0 and "std::invalid_argument" not in run.stderr:
            raise RuntimeError(f"{' '.join(command)} failed:\n{run.stderr}")
        lines = (line.split() for line in run.stdout.splitlines() if line[:1].isdigit())
        times = {int(size): float(seconds) for size, seconds in lines}
        after_refused = sizes[len(times) + 1:]
        return times | self.times(platform, selector, call, nodes, after_refused, limit_s)
