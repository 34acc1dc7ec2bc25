"""The parts of the method `swap`: its relevance, its shortlist and its search."""
