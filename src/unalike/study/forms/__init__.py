"""Questions, and the other text that participants read."""
