"""Dynamic programming over an index of the words."""
