"""From the fitted body to angles, events and gait parameters."""
