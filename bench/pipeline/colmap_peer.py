"""COLMAP's own route from known poses, on one thread: SIFT, pair matching, triangulation, adjustment.

usage: colmap_peer.py RUN WORK_DIR
Prints the seconds that each stage takes. It is given the same frame pairs as pipeline.py.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pycolmap
from geometry import Rig
from pipeline import neighbours, table

run, work = map(Path, sys.argv[1:])
work.mkdir()
pycolmap.logging.minloglevel = 2
rows, rig, database = table(run), Rig(run), work / "colmap.db"
poses = np.array([[float(row[key]) for key in ("x", "y", "yaw")] for row in rows])
(work / "pairs.txt").write_text("".join(f"{rows[i]['image']} {rows[j]['image']}\n" for i, j in neighbours(poses)))
marks = [time.perf_counter()]

lens = ",".join(map(str, [*rig.focal, *rig.centre + 0.5, *rig.radial, 0, 0]))
pycolmap.extract_features(
    database,
    run,
    image_names=[row["image"] for row in rows],
    camera_mode=pycolmap.CameraMode.SINGLE,
    reader_options={"camera_model": "OPENCV", "camera_params": lens},
    extraction_options={"num_threads": 1},
)
marks.append(time.perf_counter())
pycolmap.match_image_pairs(
    database, matching_options={"num_threads": 1}, pairing_options={"match_list_path": str(work / "pairs.txt")}
)
marks.append(time.perf_counter())

model, known = pycolmap.Reconstruction(), dict(zip((row["image"] for row in rows), zip(*rig.cameras(poses))))
with pycolmap.Database.open(database) as stored:
    model.add_camera_with_trivial_rig(stored.read_all_cameras()[0])
    for image in stored.read_all_images():
        rotation, centre = known[image.name]
        model.add_image_with_trivial_frame(
            pycolmap.Image(name=image.name, camera_id=image.camera_id, image_id=image.image_id),
            pycolmap.Rigid3d(pycolmap.Rotation3d(rotation.T), -rotation.T @ centre),
        )
model = pycolmap.triangulate_points(model, database, run, work, options={"num_threads": 1})
marks.append(time.perf_counter())
print(
    dict(zip(("extract", "match", "triangulate"), np.diff(marks).round(1).tolist())),
    model.num_points3D(),
    "points,",
    f"{marks[-1] - marks[0]:.0f} s",
)
