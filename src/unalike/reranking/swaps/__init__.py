"""The parts of the method `swap`, a local search over whole lists. methods/swap.py runs them.

    worth.py       Converts scores to *worth*, a relevance that has the same scale for any scores.
    start.py       Builds the starting list, which is the most relevant valid one.
    duplicates.py  Excludes copies of listed items.
    shortlist.py   Selects the few candidates that the search will consider.
    members.py     Computes a list's relevance R, and how a swap changes it.
    search.py      Climbs to a local optimum by swapping one item at a time.
    referee.py     Checks each swap against the rules.

A *member* is an item of the current list. docs/methods.md defines the method.
"""
