"""The checks behind the findings. docs/findings.md has an entry for each code."""
