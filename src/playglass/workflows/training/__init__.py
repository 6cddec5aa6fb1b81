"""The two sides of a training: the control loop that plays, and the trainee that learns."""
