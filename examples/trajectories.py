"""Joint angles of one recording, as tables and a plot.

python examples/trajectories.py VIDEO PLOT.png
"""

import sys

import matplotlib.pyplot as plt

import kinegait
from kinegait.display import plot_angles, plot_cycle

video, plot = sys.argv[1:]
analysis = kinegait.extract(video)

print(analysis.angles[["time_s", "left_knee_deg", "right_knee_deg"]].dropna().head())
print(analysis.events[["side", "event", "time_s"]].head())
for walk in analysis.walks:
    print(f"Walk {walk.walk}: {walk.parameters['cadence_steps_per_min']:.0f} steps/min")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
plot_angles(analysis, "knee", left)
plot_cycle(analysis, "knee", right).legend(fontsize="small")
figure.savefig(plot)
