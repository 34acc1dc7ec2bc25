"""Prints options.md from the list options' one declaration. `make docs` runs it."""

from unalike.reranking.options import OPTIONS, flag_of

LEAD = """# List options

`diversify`, `recommend` and `Diversifier` take these keywords, and the commands `diversify` and
`recommend` take the flags. In study.toml, each keyword but `seed` is a key. [Lists](lists.md) shows
them in use.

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
