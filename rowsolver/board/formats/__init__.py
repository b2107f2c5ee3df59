"""Positions, plays and games as people type and save them."""
