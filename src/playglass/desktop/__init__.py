"""The operating system alone: displays, game processes, capture, input and pacing."""
