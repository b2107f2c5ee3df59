"""The look-up table: large, and faster than the index on rows like the course's."""
