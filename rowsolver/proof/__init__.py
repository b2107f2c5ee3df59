"""Certificates: writing them, and the checker, which imports nothing of ours."""
