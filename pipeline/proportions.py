"""Wilson's interval, for judges' rates and for the blindness check."""

import math


def wilson(share: float, size: float, critical: float) -> tuple[float, float]:
    """Its centre and its reach to each side. `size` need not be a whole number of answers."""
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    return centre, math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
