"""These need a package built with `--features cnn,surf`, and fetch pretrained weights."""

import pytest

import hereabouts as hb


def tour(route, rate):
    run = hb.simulate("flat", seed=2, route=route, rate=rate, size=(320, 240))
    return hb.Run.from_images(map(run.image, range(len(run))), "rgb", rooms=[frame.room for frame in run.frames])


@pytest.fixture(scope="module")
def tours():
    return tour(0, 0.8), tour(1, 0.25)


@pytest.mark.parametrize(
    ("method", "settings", "least"),
    [("bow-surf", {}, 0.6), ("cnn", {}, 0.7), ("cnn-finetune", {"recipe": "paper", "epochs": 1, "augment": True}, 0.4)],
)
def test_a_saved_map_names_rooms(tours, method, settings, least, tmp_path, monkeypatch):
    hb.teach(tours[0], method=method, never_unknown=True, **settings).save(tmp_path / "rooms.map")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    score = hb.evaluate(hb.Map(tmp_path / "rooms.map"), tours[1])["rooms"]
    print(method, score)
    assert score["accuracy"] > least and score["mean_diagonal"] > 1.3 / len(score["rooms"])


def test_offline_the_error_says_what_to_fetch(tours, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(hb.TeachError, match="download .*/timm/resnet18.a1_in1k/resolve/main/model.safetensors"):
        hb.teach(tours[0], method="cnn", backbone="resnet18")
