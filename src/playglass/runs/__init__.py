"""What a training leaves on disk: run folders, logs and checkpoints."""
