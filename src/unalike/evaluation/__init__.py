"""Measures finished lists, and uses those measures to choose a setting or a metric."""
