"""The four machines with published Intel MPI Benchmarks, their files and their networks."""

from pathlib import Path
from typing import NamedTuple

CREDIT = "published by Andy Turner (EPCC) and contributors in hpc-uk/archer-benchmarks"
COLLECTIVES = "allgather", "allreduce", "alltoall"
SIZES = 8, 64, 512, 4096, 32768, 262144
CALIBRATION_NODES = 1, 2
SCORED_NODES = 4, 8, 16, 32
MOST_SCORED_RANKS = 2048


class Point(NamedTuple):
    call: str
    nodes: int
    size: int


# Seconds for one call.
Times = dict[Point, float]


class Machine(NamedTuple):
    title: str
    cores: int
    network: str
    nodes_per_switch: int
    taper: int = 1
    switches_per_group: int = 0

    @property
    def name(self) -> str:
        return self.title.lower()

    def topology(self) -> str:
        parameters = f"nodes_per_switch={self.nodes_per_switch}"
        if self.taper != 1:
            parameters += f", taper={self.taper}"
        if self.switches_per_group:
            parameters += f", switches_per_group={self.switches_per_group}"
        return f"{self.network}({parameters})"

    def files(self, data: Path, pattern: str) -> list[str]:
        return sorted(map(str, (data / self.name).glob(f"IMB_{pattern}")))

    def between_nodes_files(self, data: Path) -> list[str]:
        """Every other PingPong stays inside a node, whatever its name says."""
        return self.files(data, "PingPong_2nodes_*internode*")

    def calibration_files(self, data: Path) -> list[str]:
        files = [file for n in CALIBRATION_NODES for file in self.files(data, f"*_{n}nodes_*")]
        return [file for file in files if file not in self.between_nodes_files(data)]

    def scored_files(self, data: Path) -> list[str]:
        return [
            file
            for call in COLLECTIVES
            for nodes in SCORED_NODES
            if nodes * self.cores <= MOST_SCORED_RANKS
            for file in self.files(data, f"{call.capitalize()}_{nodes}nodes_*")
        ]


MACHINES = (
    Machine("ARCHER2", 128, "dragonfly", 8, switches_per_group=16),
    Machine("Athena", 28, "fat-tree", 27, taper=3),
    Machine("Cirrus", 36, "hypercube", 9),
    Machine("Fulhame", 32, "fat-tree", 32),
)
