"""Decision criteria."""

__all__: list[str] = []
