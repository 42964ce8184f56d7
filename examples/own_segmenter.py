"""Measure a walk before a green screen, with a chroma key in place of kinegait's segmenter.

python examples/own_segmenter.py
"""

import numpy as np

import kinegait
from kinegait.simulate import simulate


def chroma_key(crop):
    """From [row, column, BGR] to the chance that each pixel is the walker's. A network would go here."""
    blue, green, red = np.moveaxis(crop.astype(float), 2, 0)
    return np.clip(1 - (green - np.maximum(blue, red)) / 100, 0, 1)


clip = simulate(seed=2, speed_m_s=1.1, height_m=1.7)
screen = (clip.background * (0.1, 1, 0.1)).astype(np.uint8)  # the room, painted green
video = np.stack(list(clip.frames(screen)))[..., ::-1]  # an array's colours are RGB

analysis = kinegait.extract(video, fps=30, height_m=1.7, segmenter=chroma_key)
print(f"{analysis.walks[0].parameters['speed_m_s']:.2f} m/s")
