#!/usr/bin/env python3
"""Times the hereabouts command as a whole process, in turns with any peers, and prints the medians.

usage: speed.py BINARY TEACH_RUN QUERY_RUN [--rounds N] [--locate-peer COMMAND] [--teach-peer COMMAND]

A locate peer answers QUERY_RUN on one thread, and a teach peer maps TEACH_RUN on one thread. A locate peer that
prints "N ms a frame" is credited with that figure, which spares it its start-up.
"""

import argparse
import csv
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timing:
    seconds: float
    peak_mb: float
    printed: str


def timed(command: list[str]) -> Timing:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {shlex.join(command)}")
    return Timing(time.perf_counter() - began, usage.ru_maxrss / 1000, printed)


def in_turns(commands: dict[str, list[str]], rounds: int) -> dict[str, Timing]:
    """Each command's median run. Taking turns lets a busy machine slow them all alike."""
    runs = [{name: timed(command) for name, command in commands.items()} for _ in range(rounds)]
    middle = {name: statistics.median_low(run[name].seconds for run in runs) for name in commands}
    return {name: next(run[name] for run in runs if run[name].seconds == middle[name]) for name in commands}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("binary", "teach", "query"):
        parser.add_argument(name)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--locate-peer", type=shlex.split)
    parser.add_argument("--teach-peer", type=shlex.split)
    args = parser.parse_args()
    with Path(args.query, "frames.csv").open(newline="") as table:
        images = [str(Path(args.query, row["image"])) for row in csv.DictReader(table)]

    def ours(threads: int, *words: str) -> list[str]:
        return [args.binary, *words, "--quiet", "--threads", str(threads)]

    with tempfile.TemporaryDirectory() as scratch:
        site = str(Path(scratch, "site.map"))
        teach = in_turns({str(n): ours(n, "teach", args.teach, "-o", site) for n in (1, 2)}, args.rounds)
        one, two = teach["1"], teach["2"]
        print(f"teach: {one.seconds:.2f} s, {one.peak_mb:.0f} MB, map {os.path.getsize(site) / 1e6:.2f} MB")
        print(f"teach, two threads: {two.seconds:.2f} s, {one.seconds / two.seconds:.2f} times as fast")
        if args.teach_peer:
            peer_s = timed(args.teach_peer).seconds
            print(f"teach, peer: {peer_s:.0f} s, {peer_s / one.seconds:.1f} times ours")

        commands = {str(n): ours(n, "locate", site, args.query) for n in (1, 2)}
        commands["cold"] = ours(1, "locate", site, images[0])
        locate = in_turns(commands | ({"peer": args.locate_peer} if args.locate_peer else {}), args.rounds)
        frame_ms = {name: 1000 * run.seconds / len(images) for name, run in locate.items()}
        print(f"locate: {frame_ms['1']:.2f} ms a frame, {locate['1'].peak_mb:.0f} MB")
        print(f"locate, two threads: {frame_ms['2']:.2f} ms a frame")
        print(f"locate, one image from a cold start: {1000 * locate['cold'].seconds:.0f} ms")
        if args.locate_peer:
            own_figure = re.search(r"([\d.]+) ms a frame", locate["peer"].printed)
            peer_ms = float(own_figure[1]) if own_figure else frame_ms["peer"]
            print(f"locate, peer: {peer_ms:.2f} ms a frame, {peer_ms / frame_ms['1']:.1f} times ours")


if __name__ == "__main__":
    main()
