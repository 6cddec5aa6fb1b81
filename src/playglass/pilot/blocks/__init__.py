"""Feature blocks: the parts of an observation that a profile lists under [features]."""
