"""The camera, and the walker's path over the floor."""

from kinegait.calibration.camera import Camera, View
from kinegait.calibration.course import Course, find_courses

__all__ = ["Camera", "Course", "View", "find_courses"]
