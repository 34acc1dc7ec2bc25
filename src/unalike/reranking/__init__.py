"""Turns scored candidates into diversified, placed lists."""
