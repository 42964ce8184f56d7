from .plots import plot_angles as plot_angles
from .plots import plot_comparison as plot_comparison
from .plots import plot_cycle as plot_cycle
from .plots import plot_footprints as plot_footprints
