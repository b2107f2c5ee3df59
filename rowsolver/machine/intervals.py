"""How many standard errors a 95% interval reaches."""

from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def student(freedom: int) -> float:
    """Return Student's t, which stands in for Z at so few degrees of freedom."""
    first_terms = (Z**3 + Z) / 4 / freedom + (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96 / freedom**2
    return {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}.get(freedom, Z + first_terms)
