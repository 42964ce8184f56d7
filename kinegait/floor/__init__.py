"""The walker's course over the floor: the camera, the advance, and the legs seen square-on."""

from kinegait.floor.course import Course, find_course
from kinegait.floor.side_view import CELL, SideView

__all__ = ["CELL", "Course", "SideView", "find_course"]
