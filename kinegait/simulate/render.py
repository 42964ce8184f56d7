"""A pinhole camera, a room and a painter."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.simulate.scenario import Scenario

CAMERA_HEIGHT = 0.52  # body heights: a level camera here centres the walker
WALL_BEHIND = 1.6  # body heights from the middle of the walk
TILE = 0.3  # body heights
OVERSAMPLING = 4
SUBPIXEL_BITS = 4
LIT_CORE = 0.72  # the share of a limb's width that faces the light; its rim is darker

Colour = tuple[float, ...]


@dataclass(frozen=True)
class Pinhole:
    """A level camera that looks at the middle of the walk. `yaw` turns the walker's x away from its own.

    curvature: bends the walker's x toward their z.
    """

    size: tuple[int, int]
    focal_px: float
    distance: float
    yaw: float
    curvature: float

    @classmethod
    def of(cls, scenario: Scenario) -> "Pinhole":
        distance = scenario.distance_m / scenario.height_m
        height_px = scenario.height_px or 0.6 * scenario.size[1]
        yaw_deg = 90 - scenario.view_angle_deg if scenario.facing == "right" else 90 + scenario.view_angle_deg
        toward_camera = 1 if scenario.facing == "right" else -1
        curvature = toward_camera * scenario.height_m / (scenario.path_radius_m or np.inf)
        return cls(scenario.size, height_px * distance, distance, np.radians(yaw_deg), curvature)

    @property
    def centre(self) -> Floats:
        return (np.array(self.size) - 1) / 2

    @property
    def near_side(self) -> int:
        """1 when the walker's right is toward the camera, else -1."""
        return 1 if np.cos(self.yaw) > 0 else -1

    def project(self, points: Floats) -> Floats:
        x, y, z = np.moveaxis(points, -1, 0)
        if self.curvature:
            radius, turned = 1 / self.curvature, self.curvature * x
            x, z = (radius - z) * np.sin(turned), radius - (radius - z) * np.cos(turned)
        across = x * np.cos(self.yaw) - z * np.sin(self.yaw)
        depth = np.maximum(self.distance - x * np.sin(self.yaw) - z * np.cos(self.yaw), 0.1)
        return self.centre + self.focal_px * np.stack([across, CAMERA_HEIGHT - y], axis=-1) / depth[..., None]


def room(camera: Pinhole, random: np.random.Generator) -> Image:
    """A block wall above a tiled floor."""
    size = camera.size
    across, down = ((np.mgrid[: size[1], : size[0]][::-1].T - camera.centre) / camera.focal_px).T
    wall = camera.distance + WALL_BEHIND
    on_floor = down > CAMERA_HEIGHT / wall
    depth = CAMERA_HEIGHT / np.maximum(down, CAMERA_HEIGHT / wall)
    u, v = across * depth / TILE, np.where(on_floor, depth, 2 * down * depth) / TILE
    u += np.where(on_floor, 0, np.floor(v) / 2)
    tint = random.normal(1, 0.035, (32, 32))[np.floor(u).astype(int) % 32, np.floor(v).astype(int) % 32]
    joints = 1 - 0.18 * ((u % 1 < 0.03) | (v % 1 < 0.06))
    grain = 1 + cv2.GaussianBlur(random.normal(0, 0.08, u.shape), (0, 0), 1.2)
    paint = np.where(on_floor[..., None], (138, 152, 165), (196, 204, 206)) + random.uniform(-12, 12, 3)
    return cv2.convertScaleAbs(cv2.GaussianBlur(paint * (tint * joints * grain)[..., None], (0, 0), 0.6))


def wardrobe(random: np.random.Generator) -> dict[str, Floats]:
    """A BGR colour for each material."""
    return {
        "skin": np.array([120, 150, 205]) * random.uniform(0.5, 1),
        "hair": np.array([30, 40, 55]) * random.uniform(0.6, 1.6),
        "shirt": random.permutation([45, 80, 175]) * random.uniform(0.8, 1.1),
        "trousers": np.array([120, 78, 55]) + random.uniform(-20, 20, 3),
        "shoes": random.uniform(30, 60, 3),
    }


def paint(picture: Image, tubes: list[tuple[Floats, Colour]]) -> Image:
    """A copy of `picture` under tubes of [section, vertex, xy] rings, drawn in order with soft edges."""
    picture = picture.copy()
    vertices = np.concatenate([rings.reshape(-1, 2) for rings, _ in tubes])
    low = np.maximum(np.floor(vertices.min(axis=0)).astype(int) - 1, 0)
    high = np.minimum(np.ceil(vertices.max(axis=0)).astype(int) + 2, picture.shape[1::-1])
    if (high <= low).any():
        return picture
    window = picture[low[1] : high[1], low[0] : high[0]]
    fine = cv2.resize(window, None, fx=OVERSAMPLING, fy=OVERSAMPLING, interpolation=cv2.INTER_NEAREST)
    for rings, colour in tubes:
        fixed = np.rint(((rings - low + 0.5) * OVERSAMPLING - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
        for pair in pairwise(fixed):
            cv2.fillConvexPoly(fine, cv2.convexHull(np.concatenate(pair)), colour, shift=SUBPIXEL_BITS)
    window[:] = cv2.resize(fine, window.shape[1::-1], interpolation=cv2.INTER_AREA)
    return picture


def shaded(rings: Floats, colour: Floats) -> list[tuple[Floats, Colour]]:
    """A tube with a darker rim, which makes it look round and parts it from what lies behind."""
    axis = rings.mean(axis=1, keepdims=True)
    return [(rings, tuple(0.8 * colour)), (axis + LIT_CORE * (rings - axis), tuple(colour))]
