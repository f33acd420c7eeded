"""The convolutional networks beside PyTorch's. The pretrained ones are fetched from Hugging Face."""

import numpy as np
import pytest
from convert_vgg_f import convert
from harness import probe
from networks import BACKBONES
from scipy.io import savemat

torch, timm = pytest.importorskip("torch"), pytest.importorskip("timm")
PICTURE = np.random.default_rng(0).uniform(0, 255, (3, 28, 28)).repeat(8, 1).repeat(8, 2).astype("f4")


@pytest.mark.parametrize("backbone", BACKBONES)
def test_features_are_timm_s(backbone):
    model = timm.create_model(BACKBONES[backbone], pretrained=True, num_classes=0).eval()
    mean, deviation = (np.reshape(model.pretrained_cfg[key], (3, 1, 1)) for key in ("mean", "std"))
    expected = model(torch.tensor((PICTURE / 255 - mean) / deviation).float()[None])[0].detach().numpy()
    assert np.abs(probe("network", backbone, picture=PICTURE)["features"] - expected).max() < 1e-4 < expected.std()


def test_vgg_f_from_a_matconvnet_file_of_random_weights_is_pytorch_s(tmp_path):
    random, steps = np.random.default_rng(1), torch.nn.functional
    average = random.uniform(100, 140, (224, 224, 3)).astype("f4")
    value, layers, expected = torch.tensor(PICTURE - average.transpose(2, 0, 1))[None], [], {}
    for name, outputs, side, stride, padding in [
        ("conv1", 64, 11, 4, 0),
        ("conv2", 256, 5, 1, 2),
        *((f"conv{number}", 256, 3, 1, 1) for number in (3, 4, 5)),
        ("fc6", 4096, 6, 1, 0),
        ("fc7", 4096, 1, 1, 0),
    ]:
        inputs = value.shape[1]
        filters = random.standard_normal((side, side, inputs, outputs), "f4") * (2 / inputs / side**2) ** 0.5
        biases = random.standard_normal(outputs, "f4")
        weights = np.array([filters, biases, None], object)[:2]
        layers += [{"name": name, "type": "conv", "weights": weights}, {"name": "relu", "type": "relu"}]
        value = steps.conv2d(
            value, torch.tensor(filters).permute(3, 2, 0, 1), torch.tensor(biases), stride, padding
        ).relu()
        if name in ("conv1", "conv2"):
            layers.append({"name": f"norm{name[-1]}", "type": "lrn", "param": [5, 2, 1e-4, 0.75]})
            # PyTorch divides alpha by the window, and MatConvNet does not.
            value = steps.local_response_norm(value, 5, alpha=5e-4, beta=0.75, k=2)
        if name in ("conv1", "conv2", "conv5"):
            value = steps.max_pool2d(steps.pad(value, (0, int(name == "conv1")) * 2), 3, 2)
        expected[name] = value.flatten().numpy()
    savemat(tmp_path / "vgg.mat", {"layers": np.array(layers), "meta": {"normalization": {"averageImage": average}}})
    convert(str(tmp_path / "vgg.mat"), str(tmp_path / "vgg.safetensors"))
    for layer in ("fc6", "fc7"):
        found = probe("network", "vgg-f", tmp_path / "vgg.safetensors", layer, picture=PICTURE)["features"]
        assert np.abs(found - expected[layer]).max() < 1e-4 * expected[layer].max()
