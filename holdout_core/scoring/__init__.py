"""Predictions -> typed scores, their ranges and their breakdowns."""
