"""Opens, reads and copies a study's database."""
