"""Folds -> predictions: a pipeline and a forest per fold, grown in rounds on all cores."""
