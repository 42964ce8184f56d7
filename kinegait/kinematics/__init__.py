"""From trajectories to events, cycles and gait parameters."""

from kinegait.kinematics.curves import gait_cycles, mean_cycle
from kinegait.kinematics.parameters import gait_parameters, stride_table

__all__ = ["gait_cycles", "gait_parameters", "mean_cycle", "stride_table"]
