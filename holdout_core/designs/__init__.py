"""Sites -> folds. One file per kind of design, one buffer step for all, and advice that sees no score."""
