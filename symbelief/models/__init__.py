"""Sampling families, data, precise distributions and conjugacy."""

__all__: list[str] = []
