"""The fit chooses among the search's rival readings.

To the votes, a walk looks much like a step-to gait at twice the cadence, in which the legs change places as
they pass. But only in the true reading do the planted feet stay put, and one leg stay the nearer.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from kinegait.fitting.equations import Solution
from kinegait.fitting.fit import Fit
from kinegait.fitting.sides import parallax
from kinegait.fitting.support import Support
from kinegait.fitting.terms.floor import sliding
from kinegait.search import Candidate

# In votes: the worth of an outline that lies on the edge throughout, of a near leg that is beyond doubt,
# and the cost of planted feet that slide as fast as the walker goes.
AGREEMENT_WORTH, NEAR_LEG_WORTH, SLIDING_COST = 0.7, 0.06, 0.5
# A far foot looks much like a raised one. So toe-walking must gain this much, whether with one foot or both.
TOE_WALKING_COST = 0.02
SURE_PARALLAX = 10.0
# The best that any fit of the same pictures is likely to do: this much more agreement, and this little
# sliding.
AGREEMENT_TO_GAIN, LEAST_SLIDING = 0.03, 0.04


@dataclass(frozen=True)
class Trial:
    """A rough fit of one candidate."""

    fit: Fit
    solution: Solution
    support: Support

    @cached_property
    def merit(self) -> float:
        sureness = min(abs(parallax(self.fit, self.solution)) / SURE_PARALLAX, 1)
        return _merit(
            self.fit.candidate, self.support.agreement, sureness, sliding(self.fit, self.support.measured)
        )


def choose(candidates: list[Candidate], attempt: Callable[[Candidate], Trial]) -> tuple[Trial, float]:
    """The best trial, and its margin in votes. A rival that could not catch up is not tried."""
    best = attempt(candidates[0])
    merits = [best.merit]
    for rival in candidates[1:]:
        merit = _merit(rival, best.support.agreement + AGREEMENT_TO_GAIN, 1, LEAST_SLIDING)
        if merit > best.merit and (merit := (trial := attempt(rival)).merit) > best.merit:
            best = trial
        merits.append(merit)
    margins = [
        best.merit - merit
        for rival, merit in zip(candidates, merits, strict=True)
        if rival.is_rival_of(best.fit.candidate)
    ]
    return best, float(min(margins, default=1.0))


def _merit(candidate: Candidate, agreement: float, sureness: float, sliding: float) -> float:
    # Only the deformed templates, which have no cycles: a runner's and the user's own are known to be real.
    on_toes = any(template.on_toes and not template.cycles for template in candidate.reading.templates)
    gains = AGREEMENT_WORTH * agreement + NEAR_LEG_WORTH * sureness
    return candidate.score + gains - SLIDING_COST * sliding - TOE_WALKING_COST * on_toes
