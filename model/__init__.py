"""Observers that read trajectories: BAP, its rivals, and the stroke-order network."""
