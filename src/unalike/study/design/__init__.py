"""What study.toml says: the design, and how people are recruited."""
