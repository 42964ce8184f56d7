"""How well people are recognised: protocols, measures, baselines and the factor analysis."""

from kinegait.evaluation.measures import Scores
from kinegait.evaluation.methods import METHODS, Classifier
from kinegait.evaluation.protocols import PROTOCOLS
from kinegait.evaluation.report import Evaluation
from kinegait.evaluation.study import evaluate

__all__ = ["METHODS", "PROTOCOLS", "Classifier", "Evaluation", "Scores", "evaluate"]
