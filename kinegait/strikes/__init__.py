"""Heel strikes from the corner proximity image: where, when and which foot."""

from kinegait.strikes.corners import proximity_image
from kinegait.strikes.footprints import Strikes, find_strikes

__all__ = ["Strikes", "find_strikes", "proximity_image"]
