"""Runs gridcube and other programs for the sections of compare.py."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("GRIDCUBE_PROGRAM", str(ROOT / "build/gridcube"))
Figures = dict[str, Any]


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def figures_of(arguments: list[str]) -> Figures:
    """What gridcube gives for a command that makes one run."""
    figures: Figures = json.loads(output_of([PROGRAM, *arguments, "--json"]))
    return figures


def measurements_folder() -> Path | None:
    data = Path(os.environ.get("GRIDCUBE_DATA", "."), "machines").resolve()
    if (data / "archer2").is_dir():
        return data
    print("Set GRIDCUBE_DATA to a folder with the measurements in machines/ to score them.")
    return None


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def prediction_error(measured: float, emulated: float) -> str:
    error = emulated / measured - 1
    return (
        f"measured {measured:.4f} s, emulated {emulated:.4f} s, "
        f"{error:+.1%}, target within 10%: {verdict(abs(error) <= 0.1)}"
    )
