"""An analysis for the eye: plots, tables in words, and the notebook's view."""

from kinegait.display.plots import plot_angles, plot_comparison, plot_cycle, plot_footprints

__all__ = ["plot_angles", "plot_comparison", "plot_cycle", "plot_footprints"]
