"""The catalogue of derived and verified results."""

__all__: list[str] = []
