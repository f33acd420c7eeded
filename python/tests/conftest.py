import hereabouts as hb
import pytest


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The runs `tour` and `test` of a simulated kitchen."""
    folder = tmp_path_factory.mktemp("kitchen")
    hb.simulate("kitchen", seed=1, size=(320, 240), poses="lidar").save(folder / "tour")
    hb.simulate("kitchen", seed=1, size=(320, 240), drive="test", frames=40).save(folder / "test")
    return folder


@pytest.fixture(scope="session")
def site(folder):
    return hb.teach(folder / "tour")


@pytest.fixture(scope="session")
def run(folder):
    return hb.Run(folder / "test")
