"""Stored studies, locks and finished fits."""
