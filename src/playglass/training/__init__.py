"""The two sides of a training: the actor that plays, and the trainer that learns."""
