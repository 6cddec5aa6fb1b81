"""SpaceProx with seeded walls, and enemies that hunt the player."""
