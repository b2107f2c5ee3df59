"""From a download to submissions: which files go together, and which one is the hand-in."""
