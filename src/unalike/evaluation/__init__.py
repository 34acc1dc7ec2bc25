"""Measures finished lists."""
