"""One walk as it was measured: what the pictures end in, and all that the rest of kinegait starts from."""

from dataclasses import dataclass, field, replace

import numpy as np

from kinegait.conventions import HEEL, HIP, JOINTS, POINTS, SIDES, Bools, Floats, Ints

GAITS = ("walking", "running")
# Each array's shape after its first axis, which is the frame.
SHAPES: dict[str, tuple[int, ...]] = {
    "frames": (),
    "clock": (),
    "angles_deg": (len(SIDES), len(JOINTS)),
    "uncertainty_deg": (len(SIDES), len(JOINTS)),
    "points": (len(SIDES), len(POINTS), 2),
    "pixels": (len(SIDES), len(POINTS), 2),
    "neck_px": (2,),
    "trunk": (2,),
    "lean_deg": (),
    "confidence": (len(SIDES),),
}
PER_SIDE = ("angles_deg", "uncertainty_deg", "points", "pixels", "confidence")


@dataclass(frozen=True, eq=False, kw_only=True)
class Trajectories:
    """The joints and angles of one walk, in order of time. What was not measured is NaN.

    Sides are in the order left, right; joints hip, knee, ankle; and points hip, knee, ankle, heel, toe.
    The arrays are read-only copies. Indexing with a slice or a mask selects frames.

    Attributes
    ----------
    frames : [frame]
        The frames' numbers in the recording.
    clock : [frame]
        Seconds if `timed`, else frames.
    angles_deg, uncertainty_deg : [frame, side, joint]
        Each angle, and one SD of its error. Any angle may be missing on its own.
    points : [frame, side, point, xy]
        In body heights in the sagittal plane: x along the floor the way the walker travels, y up from
        the floor. The hips stand for the pelvis, so they are there as long as either leg is.
    pixels : [frame, side, point, xy]
        The same points in the picture.
    neck_px : [frame, xy]
        The top of the trunk in the picture.
    trunk : [frame, xy]
        The trunk's base about its steady advance, forward and up, in body heights.
    lean_deg : [frame]
        The trunk from the vertical, forward positive.
    confidence : [frame, side]
        0 to 1: how well the picture supports the leg.
    facing : {"left", "right"}
        In the picture. Someone who walks `backwards` travels the other way.
    gait : {"walking", "running"}
    side_confidence : float
        The probability that left and right are not exchanged.
    reading_margin : float or None
        By how many votes this reading of the steps beat its best rival, such as half or double the cadence.
    model : str
        The name of the model that measured the walk. Only walks of one model compare.
    body : dict
        The walker's build, in body heights.
    clothes : dict
        The usual BGR colour of "trunk", "thigh" and "shank", where the recording has colours. It tells the
        people in one recording apart, and is not saved.
    warnings : list of str
        What to know about the measurement before relying on it.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> (walk,) = kinegait.extract(simulate().masks, fps=30).trajectories
    >>> walk.angles_deg.shape[1:], walk.facing, walk.gait
    ((2, 3), 'right', 'walking')
    """

    frames: Ints
    clock: Floats
    timed: bool
    angles_deg: Floats
    uncertainty_deg: Floats
    points: Floats
    pixels: Floats
    neck_px: Floats
    trunk: Floats
    lean_deg: Floats
    confidence: Floats
    facing: str
    backwards: bool
    gait: str
    side_confidence: float
    model: str
    reading_margin: float | None = None
    body: dict[str, float] = field(default_factory=dict)
    clothes: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        count = len(self.frames)
        for name, shape in SHAPES.items():
            values = np.array(getattr(self, name), dtype=int if name == "frames" else float)
            if values.shape != (count, *shape):
                raise ValueError(f"{name} has the shape {values.shape}, not {(count, *shape)}.")
            if np.isinf(values).any():
                raise ValueError(f"{name} holds an infinity. What was not measured is NaN.")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        if not ((np.diff(self.frames) > 0).all() and (np.diff(self.clock) > 0).all()):
            raise ValueError("frames and clock must both rise from each frame to the next.")
        for name, choices in (("facing", SIDES), ("gait", GAITS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} is {getattr(self, name)!r}, not one of {choices}.")
        if not 0 <= self.side_confidence <= 1:
            raise ValueError(f"side_confidence is {self.side_confidence}, not from 0 to 1.")

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: slice | Bools) -> "Trajectories":
        return replace(self, **{name: getattr(self, name)[rows] for name in SHAPES})

    def __repr__(self) -> str:
        extent = f"frames {self.frames[0]} to {self.frames[-1]}" if len(self) else "no frames"
        manner = f"{self.gait}{' backwards' if self.backwards else ''}"
        return f"<Trajectories: {extent}, {manner}, facing {self.facing}, model {self.model}>"

    @property
    def measured(self) -> Bools:
        """[frame, side]: whether anything of that leg was measured."""
        feet = np.isfinite(self.points[:, :, HEEL:]).any(axis=(2, 3))
        return np.logical_or(np.isfinite(self.angles_deg).any(axis=2), feet)

    @property
    def advance(self) -> Floats:
        """[frame]: how far along the floor the point midway between the hips is."""
        return self.points[:, :, HIP, 0].mean(axis=1)

    def swapped(self) -> "Trajectories":
        """The same walk with left and right exchanged."""
        exchanged = {name: getattr(self, name)[:, ::-1] for name in PER_SIDE}
        return replace(self, **exchanged, side_confidence=1 - self.side_confidence)
