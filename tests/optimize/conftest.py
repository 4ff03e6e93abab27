import sys

import pytest


@pytest.fixture(autouse=True)
def ample_budget(monkeypatch):
    """Each rung gets a share of the budget, so under the default a busy machine could change the rung."""
    monkeypatch.setattr(sys.modules["symbelief.exact.budget"], "DEFAULT_SECONDS", 600)
