"""The stroke-order network of Richardson, Davey, Done and Adams: from a figure to its order."""
