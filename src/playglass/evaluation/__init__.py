"""The parts from which evaluation, probing and promotion are built."""
