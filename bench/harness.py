"""Runs and times the product and its peers."""

import csv
import json
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import save

BINARY = os.environ.get("HEREABOUTS", "target/release/hereabouts")
PROBE = Path(BINARY).with_name("hereabouts-probe")


@dataclass
class Timing:
    seconds: float
    peak_mb: float
    printed: str


def timed(*command: object) -> Timing:
    """A whole process. GNU time gives its own peak memory, where a child of this one would inherit ours."""
    words, began = [str(word) for word in command], time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *words], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(words)}: {done.stderr}")
    return Timing(time.perf_counter() - began, int(done.stderr.split()[-1]) / 1000, done.stdout)


def ours(*words: object, threads: int = 1) -> Timing:
    return timed(BINARY, *words, "--quiet", "--threads", threads)


def probe(kernel: str, *words: object, **arrays: Any) -> Any:
    """One of the product's inner parts, on one thread: its milliseconds as `ms`, and its result."""
    command = [str(word) for word in (PROBE, kernel, *words)]
    return json.loads(subprocess.run(command, input=save(arrays), stdout=subprocess.PIPE, check=True).stdout)


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after one run to warm up. The probe times itself in the same way."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times[1:])


def in_turns(measures: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each one's median. Taking turns lets a busy machine slow them all alike."""
    found = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: statistics.median(one[name] for one in found) for name in measures}


def compare(work: str, measures: Mapping[str, Callable[[], float]], rounds: int, unit: str = "ms") -> None:
    """The first measure is ours."""
    (_, own), *peers = in_turns(measures, rounds).items()
    others = [f"{name} {value:.3g} {unit} ({value / own:.2f} times)" for name, value in peers]
    print(f"{work}: {'; '.join([f'{own:.3g} {unit}', *others])}", flush=True)


def images_of(run: Path) -> list[Path]:
    return [run / row["image"] for row in csv.DictReader((run / "frames.csv").read_text().splitlines())]


def simulated(folder: Path, options: str) -> Path:
    """A simulated run, which is made only once."""
    run = folder / "_".join(options.replace("--", "").split())
    if not (run / "frames.csv").exists():
        ours("simulate", *options.split(), "-o", run, threads=os.cpu_count() or 1)
    return run


@dataclass
class Bench:
    folder: Path
    teach: Path
    queries: Sequence[Path]
    bags: Sequence[Path]
    methods: Sequence[str]
    rounds: int

    def site_map(self) -> Path:
        ours("teach", self.teach, "-o", self.folder / "site.map", threads=2)
        return self.folder / "site.map"
