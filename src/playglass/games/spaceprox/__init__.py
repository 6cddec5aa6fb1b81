"""SpaceProx, an arena shooter with the rules and colours of hendptr/spaceprox-rl's game."""
