"""The camera, and the walker's path over the floor."""

from kinegait.calibration.camera import Camera
from kinegait.calibration.course import Course, find_courses
from kinegait.calibration.view import View

__all__ = ["Camera", "Course", "View", "find_courses"]
