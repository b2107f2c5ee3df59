"""Strategies: the ones that ship, and loading your own."""
