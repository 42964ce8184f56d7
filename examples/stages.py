"""One simulated video through every stage, with a picture of what each made of it.

python examples/stages.py FOLDER
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

from kinegait.calibration import find_courses
from kinegait.conventions import SIDES
from kinegait.export import write_video
from kinegait.fitting import Fit, fit_pass
from kinegait.kinematics import find_events
from kinegait.model import OUTLINE, shipped_body
from kinegait.readout import read_out
from kinegait.search import gather_evidence, template_family
from kinegait.silhouettes import find_passes
from kinegait.simulate import simulate
from kinegait.sources import open_recording

folder = Path(sys.argv[1])
write_video(folder / "walk.mp4", simulate(stiff_knee="left").frames(), fps=30)

# 1. The recording, and 2. the silhouettes of its first pass.
recording = open_recording(folder / "walk.mp4")
found = next(find_passes(recording))
silhouettes = found.silhouettes

# 3. The calibration: a camera, and the walker's path over the floor.
courses = find_courses(silhouettes)
print(f"Walked {courses[0].advance[-1] - courses[0].advance[0]:.2f} body heights")

# 4. The accumulators, and the template where they place it.
best, *rivals = gather_evidence(silhouettes, courses, template_family())
placed = Fit.start(best, shipped_body())
print(f"Voted for {best.cycles:.2f} cycles of {best.reading.gait}")

# 5. The fit. It does 3 and 4 itself, because it tries the rivals too and segments again.
fitted = fit_pass(found)
fitted.silhouettes.save(folder / "silhouettes.npz")
fitted.silhouettes.save_for_opengait(folder / "opengait/001/nm-01/090/090.pkl")

# 6. The trajectories, and 7. the heel strikes.
walk = read_out(fitted).named()
strikes = [event for event in find_events(walk) if event.kind == "heel_strike"]
for strike in strikes:
    print(f"Heel strike: {SIDES[strike.leg]} at {strike.clock:.2f} s")

figure, (crop, votes, legs, knees) = plt.subplots(
    1, 4, figsize=(10, 2.6), width_ratios=(2, 3, 2, 4), layout="constrained"
)
row, colours = round(strikes[2].frame), ("tab:red", "tab:blue")
crop.imshow(silhouettes.evidence[row], cmap="gray")
crop.set(title="Silhouette", xticks=[], yticks=[])
votes.imshow(best.accumulator.T, origin="lower", aspect="auto", extent=(0, len(walk), 0, 1))
votes.set(title="Accumulator", xlabel="frame", ylabel="phase of the cycle")
legs.imshow(silhouettes.colours[row, ..., ::-1])
for body, colour in ((placed, "orange"), (fitted.fit, "cyan")):
    joints = body.pixels[row, OUTLINE.landmarks.T]  # x + iy in the crop
    legs.plot(joints.real, joints.imag, color=colour, linewidth=1)
legs.set(title="Template and fit", xticks=[], yticks=[])
for leg, side in enumerate(SIDES):
    knees.plot(walk.clock, walk.angles_deg[:, leg, 1], color=colours[leg], label=side)
for strike in strikes:
    knees.axvline(strike.clock, color=colours[strike.leg], linestyle=":")
knees.set(title="Knees and heel strikes", xlabel="seconds", ylabel="degrees")
knees.legend(fontsize="small", loc="upper right")
figure.savefig(folder / "stages.png", dpi=90)
