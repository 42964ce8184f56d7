"""Who walks, how, and how they are filmed."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["left", "right"]


@dataclass(frozen=True)
class Scenario:
    """The keyword arguments of `simulate`.

    seed: the person, that is their build, clothes and way of walking.
    speed_m_s: by default 1.25 for a walk and 2.7 for a run. Stride length and cadence both follow it.
    stiff_knee: the leg whose knee bends little in swing.
    limp: the leg that is spared, with a shorter stance and less extension.
    stride_heights: a stride in body heights, for a gait laid out from its footsteps. Then `step_split` and
        `step_time_split` are the left step's shares of the stride's length and time.
    pause_s: how long the walker stands still, with both feet down, halfway through.
    start_phase: how far through its cycle the left leg is in the first frame, 0 to 1.
    direction: where the walker travels in the picture, and so faces unless walking `backwards`.
    duration_s: by default as long as the whole body stays in view. With more, they enter and leave.
    size: the picture's width and height.
    height_px: the walker's height in the middle of the picture; by default 0.6 of the picture's.
    view_angle_deg: 90 is the side view; at 0 the walker faces the camera.
    path_radius_m: walk on a circle, whose middle lies toward the camera or, if negative, away from it.
    scene_seed: the wall, the floor and the sensor's noise.
    """

    seed: int = 0
    height_m: float = 1.75
    speed_m_s: float | None = None
    stiff_knee: Side | None = None
    limp: Side | None = None
    stride_heights: float | None = None
    step_split: float = 0.5
    step_time_split: float = 0.5
    pause_s: float = 0.0
    running: bool = False
    backwards: bool = False
    treadmill: bool = False
    start_phase: float = 0.3
    direction: Side = "right"
    duration_s: float | None = None
    fps: float = 30.0
    size: tuple[int, int] = (640, 360)
    height_px: float | None = None
    view_angle_deg: float = 90.0
    distance_m: float = 5.0
    path_radius_m: float | None = None
    scene_seed: int = 0

    @property
    def speed(self) -> float:
        """In body heights a second."""
        return (self.speed_m_s or (2.7 if self.running else 1.25)) / self.height_m

    @property
    def facing(self) -> Side:
        return "right" if (self.direction == "right") != self.backwards else "left"
