"""These need a package built with `--features cnn,surf`, and fetch pretrained weights."""

import hereabouts as hb
import pytest


@pytest.fixture(scope="module")
def photos():
    """Three rooms, each from two sides of one small step."""
    runs = {world: hb.simulate(world, size=(320, 240), rate=60, frames=7) for world in ("kitchen", "flat", "building")}

    def take(frames):
        images = [run.image(frame) for run in runs.values() for frame in frames]
        return hb.Run.from_images(images, "rgb", rooms=[world for world in runs for _ in frames])

    return take([0, 2, 4, 6]), take([3])


@pytest.mark.parametrize(
    ("method", "settings"),
    [("bow-surf", {}), ("cnn", {}), ("cnn", {"recipe": "paper"}), ("cnn-finetune", {"epochs": 1})],
)
def test_a_saved_map_names_rooms_offline(photos, method, settings, tmp_path, monkeypatch):
    hb.teach(photos[0], method=method, never_unknown=True, **settings).save(tmp_path / "rooms.map")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    assert hb.evaluate(hb.Map(tmp_path / "rooms.map"), photos[1])["room_right"] == 3


def test_offline_the_cnn_error_says_what_to_fetch(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(hb.TeachError, match="download .*/timm/resnet18.a1_in1k/resolve/main/model.safetensors"):
        hb.teach(photos[0], method="cnn", backbone="resnet18")
