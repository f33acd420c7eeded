"""How time, memory and accuracy change with the images' size and the site's."""

import json
import statistics
from functools import partial
from pathlib import Path

from commands import frame_ms
from harness import Bench, images_of, in_turns, ours, probe, simulated


def measure(bench: Bench, cases: dict[str, tuple[str, int]]) -> None:
    """Each case is a world with a camera, and the frames to teach from."""
    located = {}
    for name, (world, frames) in cases.items():
        tour = simulated(bench.folder, f"{world} --poses lidar --frames {frames}")
        test = simulated(bench.folder, f"{world} --drive test --frames {max(300, frames // 8)}")
        site = Path(f"{tour}.map")
        taught = ours("teach", tour, "-o", site)
        score = json.loads(ours("evaluate", site, test, "--json").printed)
        each = statistics.median(probe("locate", site, test, 1)["grey_ms"])
        print(
            f"{name}: teach {len(images_of(tour))} frames in {taught.seconds:.1f} s, {taught.peak_mb:.0f} MB;", end=" "
        )
        print(
            f"map {site.stat().st_size / 1e6:.1f} MB; {100 * score['within'][1]['frames'] / score['frames']:.1f}%",
            end=" ",
        )
        print(f"within 10 cm, {score['wrong']} wrong; {each:.2f} ms from decoded pixels", flush=True)
        located[name] = partial(frame_ms, "locate", site, test)
    for name, took in in_turns(located, bench.rounds).items():
        print(f"{name}: locate {took:.2f} ms a frame")


def sizes(bench: Bench) -> None:
    cases = {size: (f"kitchen --seed 7 --size {size}", 400) for size in ("320x240", "640x480", "1280x720", "1920x1080")}
    measure(bench, cases | {"100 frames": ("kitchen --seed 7", 100)})


def sites(bench: Bench) -> None:
    measure(
        bench,
        {
            f"{rooms} rooms": (f"building --seed 7 --room-count {rooms}", frames)
            for rooms, frames in ((6, 1600), (55, 16000))
        },
    )
