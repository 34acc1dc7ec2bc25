"""One participant's way through a study: their conditions, lists, pages and answers."""
