"""Signs and identities under conditions."""

__all__: list[str] = []
