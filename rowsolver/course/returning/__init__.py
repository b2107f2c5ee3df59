"""From grades back to people: the ranking, the roster, the gradebook and feedback."""
