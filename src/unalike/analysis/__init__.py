"""Statistics on tables of judgments."""
