"""Usage: mpirun -n RANKS python3 -m mpi4py.futures mpi4py_farm.py TASKS TASK_US"""

import gc
import json
import sys
import time
from itertools import repeat

from mpi4py.futures import MPIPoolExecutor


def spin(task: int, length_ns: int) -> int:
    end = time.perf_counter_ns() + length_ns
    while time.perf_counter_ns() < end:
        pass
    return task


def main() -> int:
    tasks, task_us = map(int, sys.argv[1:])
    gc.disable()
    with MPIPoolExecutor(backoff=0) as pool:
        pool.bootup(wait=True)
        start = time.perf_counter()
        results = pool.map(spin, range(tasks), repeat(task_us * 1000))
    # Reading results earlier would fight the dispatching thread for the GIL.
    checksum = sum(results)
    elapsed = time.perf_counter() - start
    print(json.dumps({"checksum": checksum, "dispatch_s": elapsed}))
    return 0 if checksum == tasks * (tasks - 1) // 2 else 1


if __name__ == "__main__":
    sys.exit(main())
