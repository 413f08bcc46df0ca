"""The part that a row plays in a fold."""

ROLES = ("train", "buffer", "test", "unused")
TRAIN, BUFFER, TEST, UNUSED = range(4)
