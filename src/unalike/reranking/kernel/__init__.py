"""The compiled loops that every method and interface runs."""
