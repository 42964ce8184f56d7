"""The body: its pose, its shape, and what was learnt of people's."""

from kinegait.model.body import BodyModel, shipped_body
from kinegait.model.outline import OUTLINE, Build
from kinegait.model.pose import Pose
from kinegait.model.posing import Posed, pose_body

__all__ = ["OUTLINE", "BodyModel", "Build", "Pose", "Posed", "pose_body", "shipped_body"]
