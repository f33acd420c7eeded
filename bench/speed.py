#!/usr/bin/env python3
"""Times Hereabouts in turns with its peers, on one thread unless a line says otherwise. See docs/performance.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from harness import Bench, simulated

POSE_METHODS = ["landmarks", "hsv", "hog", "da-gray", "da-hsv", "da-hsv-sift"]
ROOM_METHODS = ["vlad", "bow-sift", "bow-surf", "houp", "cnn", "cnn-finetune"]


def ros(bench: Bench) -> None:
    folder, site = Path(__file__).parents[1] / "peers/ros", bench.site_map()
    for options in ([], ["--raw", "--reliable"]):
        subprocess.run(
            [folder / "run", sys.executable, folder / "replay.py", site, bench.queries[0], *options], check=True
        )


def main() -> None:
    # The peers' libraries read these as they load.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    from commands import locate, methods, others, python, teach
    from kernels import bags, kernels
    from networks import networks
    from scale import sites, sizes

    parts = [locate, teach, python, ros, kernels, networks, bags, sizes, sites, others, methods]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in parts])
    parser.add_argument("--teach", type=Path, help="a calibrated run folder [default: a simulated flat]")
    parser.add_argument("--query", type=Path, nargs="+", help="run folders of the same site")
    parser.add_argument("--bag", type=Path, nargs="+", default=[])
    parser.add_argument("--method", nargs="+", default=POSE_METHODS + ROOM_METHODS)
    parser.add_argument("--folder", type=Path, default=Path("target/bench"), help="for simulated runs, and maps")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if bool(args.teach) != bool(args.query):
        parser.error("--teach and --query go together")
    args.folder.mkdir(parents=True, exist_ok=True)
    queries = args.query or [simulated(args.folder, f"flat --drive test --light {light}") for light in ("day", "night")]
    bench = Bench(
        args.folder,
        args.teach or simulated(args.folder, "flat --poses lidar"),
        queries,
        args.bag,
        args.method,
        args.rounds,
    )
    for part in parts:
        if part.__name__ in (args.only or [part.__name__]):
            part(bench)


if __name__ == "__main__":
    main()
