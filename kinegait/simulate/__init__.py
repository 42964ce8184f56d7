"""A walker with known truth, for the demo and the tests. It shares no code with the fitted body."""

from kinegait.simulate.clip import Clip, simulate
from kinegait.simulate.scenario import Scenario

__all__ = ["Clip", "Scenario", "simulate"]
