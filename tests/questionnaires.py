"""A study with a screener, questions that show and hide, and a factor of texts alone."""

from tests.studies import of_steps

# The language, what is typed, and the number or why there is none.
NUMBERS = [
    ("de", "12.000", 12000),
    ("de", "12,5", 12.5),
    ("de", "12.5", 12.5),
    ("de", "1,125", 1.125),
    ("de", "0.125", 0.125),
    ("de", "1.234.567,5", 1234567.5),
    ("de", "12,000", "unclear"),
    ("de", "1.2.3", "none"),
    ("en", "12,000", 12000),
    ("en", "12.000", "unclear"),
    ("en", "−2,5", -2.5),
    ("en", "1_000", "none"),
    ("en", "inf", "none"),
    ("fr", "12\u202f000,5", 12000.5),
    ("fr", "12.500", "unclear"),
    ("de-CH", "12'000.5", 12000.5),
    ("ar", "١٢٫٥", 12.5),
    ("ja", "１２，０００", 12000),
    ("xx", "12.500", "unclear"),
]
FRAMING = """
recruitment.codes.screened_out = "NOT-A-MATCH"
[between.framing]
machine = { texts = { source = "an algorithm" } }
person = { texts = { source = "a librarian" } }
"""
SCREENER = """
[[steps]]
type = "questionnaire"
id = "screener"
title = "About you"
screen_out_if = [{ age = { below = 18 } }, { reads = "Never" }]
questions = [
    { type = "number", id = "age", text = "Your age?", max = 120 },
    { type = "single", id = "reads", text = "You read?", options = ["Never", "Print", "Screens"] },
]
"""
DEVICES = """
[[steps]]
type = "questionnaire"
id = "devices"
title = "Your devices"
show_if = { reads = "Screens" }

[[steps.questions]]
type = "multiple"
id = "owned"
text = "Which do you own?"
options = ["Phone", "Tablet", "Other", "Laptop", "Reader"]
shuffle_options = true
anchored_options = ["Other"]

[[steps.questions]]
type = "text"
id = "which"
text = "Which other?"
required = true
show_if = { owned = "Other" }

[[steps.questions]]
type = "likert"
id = "check"
text = "Choose Yes."
options = ["No", "Yes"]
pass_if = ["Yes"]
show_if = { which = { answered = true }, age = { at_least = 30 } }

[[steps.questions]]
type = "text"
id = "remarks"
text = "Anything else?"
"""
TRUST = """
[[steps]]
type = "questionnaire"
id = "opinion"
title = "Chosen by {source}"

[[steps.questions]]
type = "grid"
text = "Do you agree?"
options = ["No", "Hardly", "Partly", "Mostly", "Yes"]
shuffle_rows = true
rows = [
    { id = "trust", text = "I trust {source}." },
    { id = "use", text = "I would use it." },
    { id = "pay", text = "I would pay." },
    { id = "overall", text = "It is good.", anchored = true },
]
"""
DISCLOSURE = """
[[steps]]
type = "text"
id = "disclosure"
title = "It was no librarian"
text = "A program chose."
show_if = { framing = "person" }
"""


def tailored(folder, catalog):
    return of_steps(folder, catalog, SCREENER, DEVICES, TRUST, DISCLOSURE, head=FRAMING)
