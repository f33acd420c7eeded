import _thread
import re
import shutil
import signal
import threading
from pathlib import Path

import hereabouts as hb
import numpy as np
import pytest


def test_arrays_teach_without_a_calibration_and_report_progress(folder, run, tmp_path):
    tour, stages = hb.Run(folder / "tour"), []
    images, poses = map(tour.image, range(len(tour))), np.array([frame.pose[:3] for frame in tour.frames])
    site = hb.teach(hb.Run.from_images(images, "rgb", poses=poses), progress=lambda *stage: stages.append(stage))
    score = hb.evaluate(site, run, report=tmp_path / "report.html", threads=1)
    assert score["within"][1]["frames"] >= 36 and score["wrong"] == 0 and (tmp_path / "report.html").exists()
    assert set(score) == set(hb.Evaluation.__annotations__) and set(score["rooms"]) == set(
        hb.evaluation.RoomScores.__annotations__
    )
    assert stages and all(done <= steps for _, done, steps in stages) and site.teaching["quality"]["agreeing"] > 100


def test_settings_reach_the_method(run):
    rooms = ["first"] * 20 + ["=1+1"] * 20
    site = hb.teach(
        hb.Run.from_images(map(run.image, range(40)), "rgb", rooms=rooms), classifier="knn", never_unknown=True
    )
    answer = hb.Locator(site).locate(run.image(-1), "rgb")
    assert (site.summary["method"], answer.status, answer.room) == ("vlad", "room_only", "=1+1")
    assert hb.Locator(site).locate(np.random.default_rng(0).integers(0, 255, (240, 320), np.uint8), "grey").room


def test_a_map_is_extended_and_skipped_frames_are_warned_of(site, folder, tmp_path):
    shutil.copytree(folder / "test", tmp_path / "run")
    (tmp_path / "run/images/000005.jpg").unlink()
    with pytest.warns(hb.HereaboutsWarning, match="000005.jpg"):
        extended = hb.teach(tmp_path / "run", extend=site)
    assert (len(site.summary["runs"]), len(extended.summary["runs"])) == (1, 2)


def test_ctrl_c_from_another_thread_stops_work_that_would_take_hours():
    endless = hb.simulate("kitchen", drive="explore", frames=500_000)
    # A job that was started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        hb.teach(endless, method="da-hsv")


def test_an_exception_in_the_progress_callback_stops_it_too():
    with pytest.raises(ZeroDivisionError):
        hb.teach(hb.simulate("building"), progress=lambda *_: 1 / 0)


def test_each_mistake_has_its_own_exception(site, run, tmp_path):
    locate, image = hb.Locator(site).locate, run.image(0)
    for kind, message, call in [
        (hb.RunError, "nowhere", lambda: hb.teach(tmp_path / "nowhere")),
        (hb.RunError, "no.yaml", lambda: hb.Locator(site, camera="no.yaml")),
        (hb.MapError, "not a Hereabouts map", lambda: hb.Map(__file__)),
        (hb.WriteError, "cannot be written", lambda: site.save(tmp_path / "no" / "site.map")),
        (hb.TeachError, "no frame has a pose", lambda: hb.teach(hb.Run.from_images([image], "rgb"))),
        (hb.SimulationError, "must be from", lambda: hb.simulate(fov=500)),
        (ValueError, "no method called", lambda: hb.teach(run, method="magic")),
        (ValueError, "does not apply", lambda: hb.teach(run, epochs=3)),
        (ValueError, "`noon`, expected one of", lambda: hb.simulate(light="noon")),
        (TypeError, "unknown field `epoch`", lambda: hb.teach(run, epoch=3)),
        (ValueError, "OpenCV's are 'bgr'", lambda: locate(image)),
        (ValueError, "not rows of grey", lambda: locate(image, "grey")),
        (TypeError, "uint8, not float64", lambda: locate(image / 255, "rgb")),
        (TypeError, "not NoneType", lambda: locate(None, "bgr")),
        (ValueError, "1 images, but 2 poses", lambda: hb.Run.from_images([image], "rgb", poses=[(0, 0, 0)] * 2)),
        (ValueError, "not a pose", lambda: hb.Run.from_images([image], "rgb", poses=[(0, np.nan, 0)])),
        (IndexError, "out of range", lambda: run.image(40)),
    ]:
        with pytest.raises(kind, match=message):
            call()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_s_examples_run(page, tmp_path, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(examples), names)  # noqa: S102
    assert names["answer"].status == "ok"
