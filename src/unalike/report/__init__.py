"""Figures and HTML reports, from finished results."""
