"""Usage: report.py PEER ARGUMENTS COUNTED WALL_US RSS_KIB < peer-output

ARGUMENTS is "name=number ...". COUNTED names the field to turn into a rate.
"""

import json
import sys
from typing import Any


def main() -> None:
    peer, arguments, counted, wall_us, rss_kib = sys.argv[1:]
    report: dict[str, Any] = {"peer": peer}
    for argument in arguments.split():
        name, number = argument.split("=")
        report[name] = int(number)
    report["wall_s"] = int(wall_us) / 1e6
    report["max_rss_mib"] = round(int(rss_kib) / 1024, 1)
    report.update(json.loads(sys.stdin.read().splitlines()[-1]))
    if counted:
        seconds = report.get("dispatch_s", report["wall_s"])
        report[f"{counted}_per_s"] = round(report[counted] / seconds, 1)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
