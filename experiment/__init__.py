"""The session in a PsychoPy window, its devices, and pen recording."""
