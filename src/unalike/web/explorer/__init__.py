"""The explorer, with its templates and static files."""
