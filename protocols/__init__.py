"""A study's design and its folder: settings, schedules, sessions and trial rows."""
