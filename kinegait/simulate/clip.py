"""A simulated recording and its truth."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import pandas as pd

from kinegait.conventions import HIP, Floats, Image
from kinegait.simulate import render, truth
from kinegait.simulate.anatomy import Build
from kinegait.simulate.figure import flesh, in_space
from kinegait.simulate.footsteps import footstep_gait
from kinegait.simulate.gait import make_gait
from kinegait.simulate.scenario import Scenario

REACH = 0.42  # body heights from the hips to the furthest toe
TREADMILL_STRIDES = 4
EVENT_RATE_HZ = 1000
NOISE_LEVELS = 2.0  # the SD of the sensor's noise
FAR_SIDE_LIGHT = 0.85
PAUSE_PHASE, EASING_S = 0.09, 0.04


class Clip:
    """One pass of a simulated walker. Pictures are drawn when asked for."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        random = np.random.default_rng(scenario.seed)
        self.build = Build.draw(random)
        if scenario.stride_heights:
            self._gait = footstep_gait(scenario, self.build, scenario.stride_heights)
        else:
            self._gait = make_gait(scenario, self.build, random)
        self._mean_lean = np.radians(random.normal(8 if scenario.running else 2, 1.5))
        self._colours = render.wardrobe(random)
        self._camera = render.Pinhole.of(scenario)
        self._velocity = -scenario.speed if scenario.backwards else scenario.speed
        self.stride_time_s = self._gait.stride / scenario.speed
        self.stride_length_m = self._gait.stride * scenario.height_m
        self.speed_m_s = scenario.speed * scenario.height_m
        duration_s = scenario.duration_s or self._time_in_view() + scenario.pause_s
        self.times = np.arange(round(duration_s * scenario.fps)) / scenario.fps

    @cached_property
    def angles(self) -> pd.DataFrame:
        """As `Analysis.angles`, plus `in_view`: whether the whole body is in the picture."""
        legs = self._legs(self.times)
        base = legs[:, :, HIP].mean(axis=1)
        sway = base - np.outer(self.times, (self._velocity, 0))
        outline = np.hstack([rings.reshape(len(legs), -1, 2) for rings, _ in self._tubes])
        return pd.DataFrame(
            {
                "frame": np.arange(len(legs)),
                "time_s": self.times,
                "walk": pd.array([1] * len(legs), dtype="Int64"),
                **truth.angle_columns(legs, self._pixels(self.times), self._lean(self.times)),
                "trunk_x": sway[:, 0] - sway[:, 0].mean(),
                "trunk_y": sway[:, 1] - sway[:, 1].mean(),
                "advance": np.sign(self._velocity) * base[:, 0],
                "in_view": ((outline >= 0) & (outline < self.scenario.size)).all(axis=(1, 2)),
            }
        )

    @cached_property
    def events(self) -> pd.DataFrame:
        """As `Analysis.events`."""
        times = np.arange(-self.stride_time_s, self.times[-1] + self.stride_time_s, 1 / EVENT_RATE_HZ)
        events = truth.event_table(
            times, self._legs(times), self._pixels(times), self._velocity, self.scenario.fps
        )
        events["gait"] = "running" if self.scenario.running else "walking"
        return events[events["time_s"].between(0, self.times[-1])].reset_index(drop=True)

    @cached_property
    def background(self) -> Image:
        """The empty scene, [row, column, BGR]."""
        return render.room(self._camera, np.random.default_rng(self.scenario.scene_seed))

    @cached_property
    def masks(self) -> Image:
        """[frame, row, column], 255 on the walker and soft along the edge."""
        empty = np.zeros(self.scenario.size[::-1], np.uint8)
        return np.stack(
            [
                render.paint(empty, [(rings[i], (255,)) for rings, _ in self._tubes])
                for i in range(len(self.times))
            ]
        )

    def frames(self, background: Image | None = None) -> Iterator[Image]:
        """[row, column, BGR] pictures with sensor noise, in the simulated room or on your own background."""
        scene = self.background if background is None else background
        random = np.random.default_rng(self.scenario.scene_seed)
        # Drawing fresh noise would take longer than the walker, so each frame takes a window of this.
        noise = np.rint(random.normal(0, NOISE_LEVELS, 2 * scene.size)).astype(np.int8)
        for i, start in enumerate(random.integers(scene.size, size=len(self.times))):
            tubes = [tube for rings, colour in self._tubes for tube in render.shaded(rings[i], colour)]
            grain = noise[start : start + scene.size].reshape(scene.shape)
            yield cv2.add(render.paint(scene, tubes), grain, dtype=cv2.CV_8U)

    def _time_in_view(self) -> float:
        if self.scenario.treadmill:
            return TREADMILL_STRIDES * self.stride_time_s
        camera = self._camera
        half_view = camera.centre[0] / camera.focal_px
        # The walk ends at the picture's side or, coming toward the camera, where the feet leave it.
        to_side = (
            camera.distance * half_view / (abs(np.cos(camera.yaw)) + half_view * abs(np.sin(camera.yaw)))
        )
        nearest = render.CAMERA_HEIGHT * camera.focal_px / camera.centre[1]
        to_bottom = (camera.distance - nearest) / max(abs(np.sin(camera.yaw)), 1e-6)
        half_length = min(to_side - REACH, max(to_bottom, self._gait.stride))
        return 2 * half_length / self.scenario.speed

    def _phase(self, times: Floats) -> Floats:
        start, pause, rate = (
            self.scenario.start_phase,
            self.scenario.pause_s,
            self._velocity / self._gait.stride,
        )
        if pause:
            halfway = start + rate * (self.times[-1] - pause) / 2
            since = times - (np.round(halfway) + PAUSE_PHASE - start) / rate
            # The walker comes to rest, and sets off again, gradually.
            times = times - EASING_S * (
                np.logaddexp(0, since / EASING_S) - np.logaddexp(0, (since - pause) / EASING_S)
            )
        return start + times * rate

    def _legs(self, times: Floats) -> Floats:
        """[time, side, point, xy] over the ground or the belt; x is 0 halfway through the clip."""
        halfway = self._gait.stride * self._phase(self.times[[0, -1]]).mean()
        return self._gait.points(self._phase(times)) - halfway * np.array([1, 0])

    def _lean(self, times: Floats) -> Floats:
        return self._mean_lean + np.radians(1) * np.sin(4 * np.pi * self._phase(times))

    def _in_room(self, times: Floats) -> Floats:
        points = in_space(self._legs(times))
        if self.scenario.treadmill:
            points[..., 0] -= self._velocity * (times - self.times[-1] / 2)[:, None, None]
        return points

    def _pixels(self, times: Floats) -> Floats:
        return self._camera.project(self._in_room(times))

    @cached_property
    def _tubes(self) -> list[tuple[Floats, Floats]]:
        """Each part's [time, section, vertex, xy] rings in the picture and its colour, the furthest first."""
        parts = flesh(self._in_room(self.times), self._lean(self.times), self.build, self.scenario.running)
        near = self._camera.near_side
        return [
            (
                self._camera.project(part.rings),
                self._colours[part.material] * (FAR_SIDE_LIGHT if part.side == -near else 1),
            )
            for side, order in ((-near, -1), (0, 1), (near, 1))
            for part in parts[::order]
            if part.side == side
        ]


def simulate(**scenario: Any) -> Clip:
    """Film a simulated walker, whose true angles and events are known.

    Parameters
    ----------
    **scenario
        Any field of `Scenario`.

    Examples
    --------
    >>> clip = simulate(limp="left", duration_s=2, size=(320, 180))
    >>> clip.masks.shape, len(clip.angles)
    ((60, 180, 320), 60)
    """
    return Clip(Scenario(**scenario))
