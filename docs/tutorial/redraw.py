"""Draw the tutorial's pictures and that of stages.md again, from a simulated walker.

python docs/tutorial/redraw.py [FOLDER]
"""

import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

import kinegait
from kinegait import display
from kinegait.cli.demo import VIDEO, demo

HERE = Path(__file__).parent
FRAMES, WIDTH = (40, 68), 840


def save_frames(video, path):
    capture = cv2.VideoCapture(str(video))
    frames = [capture.read()[1] for _ in range(max(FRAMES) + 1)]
    strip = Image.fromarray(np.hstack([frames[number] for number in FRAMES])[..., ::-1])
    strip.thumbnail((WIDTH, WIDTH))
    strip.save(path, quality=85)


pictures = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE
with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    demo.callback(scratch)
    analysis = kinegait.load(scratch)
    save_frames(scratch / VIDEO, pictures / "video.jpg")
    save_frames(scratch / "overlay.webm", pictures / "overlay.jpg")

    figure, (frames, cycle) = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
    display.plot_angles(analysis, "knee", frames)
    display.plot_cycle(analysis, "knee", cycle).legend(fontsize="x-small")
    figure.savefig(pictures / "knees.png", dpi=90)

    sys.argv[1:] = [str(scratch / "stages")]
    runpy.run_path(str(HERE.parents[1] / "examples" / "stages.py"))
    shutil.copy(scratch / "stages" / "stages.png", pictures)
