"""Q-learning on a set of objects. docs/learners.md#setq says how it works."""
