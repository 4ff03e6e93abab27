"""The LaTeX and text printers, and the record of a derivation."""

__all__: list[str] = []
