"""Sets of priors, the imprecise Dirichlet model and credal sets."""

__all__: list[str] = []
