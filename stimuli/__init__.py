"""Pen trajectories, and the items and frames that are made from them."""
