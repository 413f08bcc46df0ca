"""The final fit at the planned rows, their applicability, and the error to expect there."""
