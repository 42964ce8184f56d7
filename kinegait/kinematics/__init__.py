"""From trajectories to events, cycles and gait parameters."""

from kinegait.kinematics.curves import gait_cycles, mean_cycle
from kinegait.kinematics.events import Event, find_events
from kinegait.kinematics.parameters import gait_parameters, stride_table

__all__ = ["Event", "find_events", "gait_cycles", "gait_parameters", "mean_cycle", "stride_table"]
