"""Builds a catalog from a published data set or a user's own tables."""
