"""Recognisers that compare silhouettes and fit no model: the HumanID baseline and the gait energy image."""

from kinegait.evaluation.baselines.silhouettes import NormalisedWalk, gait_period, normalise_walk
from kinegait.evaluation.baselines.similarity import energy_image, energy_similarity, humanid_similarity

__all__ = [
    "NormalisedWalk",
    "energy_image",
    "energy_similarity",
    "gait_period",
    "humanid_similarity",
    "normalise_walk",
]
