"""Sizes a study by simulating it."""
