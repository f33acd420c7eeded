#!/usr/bin/env python3
"""Converts MatConvNet's imagenet-vgg-f.mat for `teach --backbone vgg-f --weights`. It needs SciPy and safetensors.

usage: convert_vgg_f.py imagenet-vgg-f.mat vgg-f.safetensors
"""

import sys

import numpy as np
from safetensors.numpy import save_file
from scipy.io import loadmat


def convert(source: str, target: str) -> None:
    network = loadmat(source, simplify_cells=True)
    average = np.broadcast_to(network["meta"]["normalization"]["averageImage"], (224, 224, 3))
    arrays = {"average_image": average.transpose(2, 0, 1)}
    for layer in network["layers"]:
        name = layer["name"]
        if "param" in layer:
            # The window, kappa, alpha and beta.
            arrays[f"{name}.constants"] = layer["param"]
        elif layer["type"] == "conv" and name != "fc8":
            filters, arrays[f"{name}.bias"] = layer["weights"]
            # Filters are stored by row, column, input and output; reading drops the sides of 1x1 ones.
            arrays[f"{name}.weight"] = filters.reshape((1, 1, *filters.shape)[-4:]).transpose(3, 2, 0, 1)
    save_file({name: np.ascontiguousarray(values, np.float32) for name, values in arrays.items()}, target)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(*sys.argv[1:])
