"""What every layer shares: errors, findings, limits, wording, arrays and safe writes."""
