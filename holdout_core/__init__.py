"""Spatial Holdout."""
