"""Readers of pen formats, one file each. Every reader gives `Ink`."""
