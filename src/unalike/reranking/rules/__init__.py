"""The constraints on a list: `max_per`, `min_per` and `apart`. docs/rules.md specifies them.

Finding a list that satisfies them is a constraint satisfaction problem, which this package solves
by depth-first search with backtracking, within a limit on steps. It uses these terms:

    label     One value under one rule, such as "brand acme, under max_per" (labels.py).
    cost      The penalty by which a list breaks a rule. It is 0 while the rule holds.
    ledger    One list's counts and costs, and the cost that each rule is allowed (ledger.py).
    valid     A list is valid if no rule costs more than it is allowed.
    quota     The number of items that `diverse_items` wants from outside the top k. It is
              handled as one more minimum, with the lowest priority.
    class     The candidates that have the same labels, and so are interchangeable (classes.py).
    witness   A valid full list that starts with the picks so far (witness.py).
    gate      The check of each greedy pick against the rules (gate.py).
    give way  A rule gives way when its allowed cost is raised so that a valid list exists.

`select` opens a `Ledger` for each draft, counts the pins in it, and calls the method's `fill(draft,
ledger)`. Without rules the ledger is None. If the method finds no valid list, it returns with a
slot still empty. `select` then calls `make_feasible`, which finds a witness, relaxing rules or
shortening the draft if it must, and calls `fill` once more. Finally it reads the broken rules from
the finished draft.

A greedy method only has to call `fill_greedily`. A method that works on whole lists can use:

    most_relevant.fill_most_relevant(ledger, draft, worth)   fills in the most relevant valid list
    ledger.take_out(ledger, draft)                           removes everything but the pins
    ledger.fits(ledger, candidate)                           checks the caps for one more item
    ledger.allows_swap(ledger, leaving, entering)            checks caps, minimums and the quota
    ledger.record_swap(ledger, leaving, entering)            updates the counts after a swap
    arrangement.arrange(ledger, slots, free_slots, members)  orders the items to satisfy `apart`
"""
