"""People against models: agreement, observer fits and their ranking."""
