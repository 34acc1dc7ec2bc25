"""What becomes of the stored pages: tables, exports, analyses and a learnt model."""
