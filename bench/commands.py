"""Teaching and locating, through each interface, beside OpenCV's ORB and COLMAP."""

import json
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, compare, images_of, in_turns, ours, probe, timed

PIPELINE = Path(__file__).with_name("pipeline")


def teach(bench: Bench) -> None:
    site = bench.folder / "site.map"
    runs = [[ours("teach", bench.teach, "-o", site, threads=count) for count in (1, 2)] for _ in range(bench.rounds)]
    one, two = (statistics.median(pair[index].seconds for pair in runs) for index in (0, 1))
    print(
        f"teach: {one:.2f} s, {runs[0][0].peak_mb:.0f} MB, map {site.stat().st_size / 1e6:.2f} MB; two threads {two:.2f} s"
    )
    with tempfile.TemporaryDirectory() as scratch:
        peer = timed(sys.executable, PIPELINE / "colmap_peer.py", bench.teach, Path(scratch, "model")).seconds
    print(f"teach: COLMAP {peer:.0f} s ({peer / one:.1f} times)", flush=True)


def frame_ms(verb: str, site: Path, run: Path, threads: int = 1) -> float:
    return 1000 * ours(verb, site, run, threads=threads).seconds / len(images_of(run))


def orb_ms(site: Path, run: Path) -> float:
    """The peer's own figure, which spares it its start-up."""
    return float(timed(sys.executable, PIPELINE / "pipeline.py", "locate", site, run, os.devnull).printed.split()[0])


def locate(bench: Bench) -> None:
    site, peer = bench.site_map(), bench.folder / f"{bench.teach.name}.orb"
    if not peer.exists():
        timed(sys.executable, PIPELINE / "pipeline.py", "teach", bench.teach, peer, "orb")
    for run in bench.queries:
        measures = {verb: partial(frame_ms, verb, site, run) for verb in ("locate", "track")}
        measures["two threads"] = partial(frame_ms, "locate", site, run, 2)
        compare(f"locate {run.name}", measures | {"ORB": partial(orb_ms, peer, run)}, bench.rounds)
        each = probe("locate", site, run)["encoded_ms"]
        median, high = statistics.median(each), statistics.quantiles(each, n=100)[98]
        print(f"  in Rust: median {median:.2f} ms, 99th percentile {high:.2f} ms ({high / median:.1f} times)")
    cold = [ours("locate", site, images_of(bench.queries[0])[0]) for _ in range(bench.rounds)]
    print(
        f"one image from a cold start: {1000 * statistics.median(run.seconds for run in cold):.0f} ms, {cold[0].peak_mb:.0f} MB"
    )


def python(bench: Bench) -> None:
    import cv2
    import hereabouts

    site, run = bench.site_map(), bench.queries[0]
    locator = hereabouts.Locator(hereabouts.Map(site), camera=run / "camera.yaml", mount=run / "mount.yaml")

    def own(images: list[Any], channels: Any) -> float:
        began = time.perf_counter()
        for image in images:
            locator.locate(image, channels)
        return 1000 * (time.perf_counter() - began) / len(images)

    def rust(key: str) -> float:
        return float(statistics.mean(probe("locate", site, run, 1)[key]))

    paths = images_of(run)
    grey, colour = (
        [cv2.imread(str(path), kind) for path in paths] for kind in (cv2.IMREAD_GRAYSCALE, cv2.IMREAD_COLOR)
    )
    for key, images, channels in (("encoded_ms", paths, None), ("grey_ms", grey, "grey"), ("rgb_ms", colour, "bgr")):
        measures = {"Rust": partial(rust, key), "Python": partial(own, images, channels)}
        compare(f"locate {channels or 'files'} in Rust", measures, bench.rounds)


def methods(bench: Bench) -> None:
    site, run = bench.folder / "method.map", bench.queries[0]
    for method in bench.methods:
        taught = ours("teach", bench.teach, "-o", site, "--method", method, threads=2)
        found = probe("locate", site, run, 1)
        encoded, decoded = (statistics.median(found[key]) for key in ("encoded_ms", "rgb_ms"))
        print(f"{method}: teach {taught.seconds:.1f} s on two threads, map {site.stat().st_size / 1e6:.1f} MB;")
        print(f"  answer {encoded:.2f} ms from JPEG, {decoded:.2f} ms from RGB")
        for line in ours("evaluate", site, *bench.queries, "--json", threads=2).printed.splitlines():
            score = json.loads(line)
            counts = {"answered": score["answered"], "10 cm": score["within"][1]["frames"], "wrong": score["wrong"]}
            shares = [
                f"{name} {100 * count / score['frames']:.1f}%"
                for name, count in (counts | {"room": score["room_right"]}).items()
            ]
            print(f"  {Path(score['run']).parent.name}: {', '.join(shares)}", flush=True)


def others(bench: Bench) -> None:
    site, run, out = bench.site_map(), bench.queries[0], bench.folder
    lines: list[list[object]] = [
        ["evaluate", site, run, "--report", out / "report.html"],
        ["inspect", bench.teach],
        ["inspect", site],
        ["export", site, "-o", out / "site.ply"],
        ["teach", "--extend", site, run, "-o", out / "extended.map"],
        ["cross-validate", bench.teach],
        ["demo", "-o", out / "demo"],
    ]

    def seconds(words: list[object]) -> float:
        return ours(*words, threads=2).seconds

    measures = {" ".join(getattr(word, "name", str(word)) for word in line): partial(seconds, line) for line in lines}
    for line, took in in_turns(measures, 1).items():
        print(f"{line}: {took:.2f} s on two threads")
