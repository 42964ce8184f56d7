"""The recursive evidence-gathering search, which moves the placed template onto the walker."""

from kinegait.evidence.search import Search, gather_evidence

__all__ = ["Search", "gather_evidence"]
