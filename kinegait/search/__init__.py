"""The evidence-gathering search: motion templates vote on the parameters of the walk."""

from kinegait.search.family import template_family
from kinegait.search.gathering import gather_evidence
from kinegait.search.polling import Candidate
from kinegait.search.reading import Reading
from kinegait.search.template import Template, load_template

__all__ = [
    "Candidate",
    "Reading",
    "Template",
    "gather_evidence",
    "load_template",
    "template_family",
]
