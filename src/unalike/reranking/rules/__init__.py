"""The rules of a list: `max_per`, `min_per` and `apart`. docs/rules.md says what they promise.

`select` opens a `Ledger` for each draft, with the pins counted, and calls `fill(draft, ledger)`.
With no rules the ledger is None. A method that finds no list within the ledger's limits returns
with a slot empty. `select` then has the rules give way, or shortens the draft, and calls `fill`
once more, with a ledger that holds a valid list. It finds the broken rules from the finished draft.

A greedy method leaves all else to `fill_greedily`. One that works on whole lists has:

    most_relevant.fill_most_relevant(ledger, draft, worth)   the most relevant valid list
    ledger.take_out(ledger, draft)                           back to the pins alone
    ledger.fits(ledger, candidate)                           whether the caps have room for it
    ledger.allows_swap(ledger, leaving, entering)            caps, minimums and the quota
    ledger.record_swap(ledger, leaving, entering)
    arrangement.arrange(ledger, slots, free_slots, members)  `apart`, if `ledger.reach` is not 0
"""
