"""Turns a study's stored pages into tables, exports, analyses and a learnt model."""
