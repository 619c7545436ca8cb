"""Pictures of a game: `text` for terminals and `image` for everything else. Both draw a `scene.Scene`."""
