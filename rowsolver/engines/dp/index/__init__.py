"""The index: bit sets that find the best word for a span of any row."""
