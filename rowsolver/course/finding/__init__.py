"""From a download to submissions: whose files are whose, and which one is the hand-in."""
