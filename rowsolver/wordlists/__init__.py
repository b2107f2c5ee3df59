"""Where words come from: the bundled lists, the downloads, and the order of choice."""
