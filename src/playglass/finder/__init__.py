"""Find a game's objects, its terrain and its player, with no colours given."""
