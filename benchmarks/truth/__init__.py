"""How near each estimate comes to the true error at deployment: `python -m benchmarks.truth`."""
