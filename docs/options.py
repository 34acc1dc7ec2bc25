"""Prints options.md from the list options' one declaration. `make docs` runs it."""

from unalike.reranking.options import OPTIONS, flag_of

LEAD = """# List options

The keywords are for `diversify`, `recommend` and `Diversifier` in Python, and the flags are for the
commands `diversify` and `recommend`. Every keyword except `seed` is also a key in study.toml.
[Lists](lists.md) and [Rules](rules.md) have examples.

| Keyword | Flag | Default | Meaning |
| --- | --- | --- | --- |"""


def page() -> str:
    rows = []
    for name, option in OPTIONS.items():
        usage = f"{flag_of(name)} {option.metavar}".strip()
        rows.append(f"| `{name}` | `{usage}` | {option.shown_default} | {option.help} |")
    return "\n".join([LEAD, *rows, ""]).replace(" |  |", " | |")


if __name__ == "__main__":
    print(page(), end="")
