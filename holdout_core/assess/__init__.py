"""Predictions -> scores, breakdowns, the expected error and findings."""
