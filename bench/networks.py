"""Training and running networks, beside PyTorch and ONNX Runtime."""

from functools import partial
from typing import Any

import numpy as np
from harness import Bench, compare, milliseconds
from kernels import own

BACKBONES = {
    "mobilenetv3-small": "mobilenetv3_small_100.lamb_in1k",
    "mobilenetv3-large": "mobilenetv3_large_100.ra_in1k",
    "resnet18": "resnet18.a1_in1k",
}


def pytorch_step_ms(device: str, optimiser: str, batch: int) -> float:
    import torch
    from torch import nn

    network = nn.Sequential(nn.Linear(2352, 750), nn.Sigmoid(), nn.Linear(750, 2352)).to(device)
    descent = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[optimiser](network.parameters(), 1e-5, fused=True)
    data = torch.rand(20 * batch, 2352, device=device)

    def steps() -> float:
        for clean in data.split(batch):
            descent.zero_grad()
            sums = network(clean * (torch.rand_like(clean) > 0.1))
            loss: Any = nn.functional.binary_cross_entropy_with_logits(sums, clean, reduction="sum")
            loss.backward()
            descent.step()
        return float(loss.item())

    return milliseconds(steps, 1) / 20


def networks(bench: Bench) -> None:
    import onnxruntime
    import timm
    import torch

    torch.set_num_threads(1)
    for device, batch in [("cpu", 128), ("cuda", 256)][: 1 + torch.cuda.is_available()]:
        for optimiser in ("sgd", "adam"):
            work = device, optimiser, batch
            measures = {"": partial(own, "step", *work), "PyTorch": partial(pytorch_step_ms, *work)}
            compare(f"autoencoder step {work}", measures, bench.rounds)

    picture = np.random.default_rng(0).uniform(0, 255, (3, 224, 224)).astype("f4")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for backbone, name in BACKBONES.items():
        model, images = timm.create_model(name, pretrained=True, num_classes=0).eval(), picture[None] / 255
        torch.onnx.export(
            model, (torch.from_numpy(images),), bench.folder / "model.onnx", input_names=["x"], dynamo=False
        )
        session = onnxruntime.InferenceSession(bench.folder / "model.onnx", options)
        with torch.inference_mode():
            measures = {
                "": partial(own, "network", backbone, picture=picture),
                "PyTorch": partial(milliseconds, partial(model, torch.from_numpy(images))),
                "ONNX Runtime": partial(milliseconds, partial(session.run, None, {"x": images})),
            }
            compare(backbone, measures, bench.rounds)
