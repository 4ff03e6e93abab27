"""Belief functions on parameters."""

__all__: list[str] = []
