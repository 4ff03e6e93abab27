"""Suprema, infima, level sets and exact linear programs."""

__all__: list[str] = []
