"""Between Scene and learner: tracking, features, reward, endings and the gunner, for any source."""
