"""Numbers in, coefficient rings, special functions, implicit numbers and enclosures."""

__all__: list[str] = []
