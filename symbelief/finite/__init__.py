"""Belief functions on finite frames."""

__all__: list[str] = []
