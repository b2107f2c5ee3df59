"""From grades back to people: the ranking, the gradebook, feedback and the account."""
