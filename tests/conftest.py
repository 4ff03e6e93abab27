import os
import time
from importlib import import_module

from hypothesis import HealthCheck, settings

common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=25, derandomize=True, **common)
settings.register_profile("long", max_examples=500, **common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# Budgets count CPU time here, or other work on the machine could change which method answers.
import_module("symbelief.exact.budget").clock = time.process_time
