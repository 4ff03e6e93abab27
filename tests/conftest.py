import os

from hypothesis import HealthCheck, settings

common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=25, derandomize=True, **common)
settings.register_profile("long", max_examples=500, **common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
