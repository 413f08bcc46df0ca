"""A table of rows -> checked sites, and where the model will be used."""
