"""Simulated participants, and how they judge diversity."""
