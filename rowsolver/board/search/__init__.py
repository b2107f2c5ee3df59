"""Finding plays, and telling how good they are."""
