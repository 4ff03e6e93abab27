"""The naive credal classifier."""

__all__: list[str] = []
