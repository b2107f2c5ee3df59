"""The look-up table: large, and faster than the index once a job has many rows."""
