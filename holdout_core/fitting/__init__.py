"""A model and some folds -> predictions: workers, progress, and the store of finished rounds."""
