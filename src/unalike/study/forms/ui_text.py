"""The buttons and messages that all steps share."""

from unalike.study.settings import Settings, added


class Words(Settings):
    """The `[words]` table of study.toml: the buttons and messages that all steps share.

    Each argument is one text, whose default is in English. A name in braces is filled in.
    """

    next: str = "Continue"
    progress: str = "Progress"
    instructions: str = "Instructions"
    close: str = "Close"
    list_name: str = "List {number}"
    optional: str = "Optional"
    dont_understand: str = "I don't understand"
    selected: str = "{count} selected"
    answer_needed: str = "Please answer this question."
    number_needed: str = "Please enter a number from {min} to {max}."
    too_long: str = "Please keep this to {max} characters."
    answers_missing: str = "Some answers are missing or need another look."
    not_saved: str = "Your answers could not be saved. They are still here, so please try again."
    saving: str = added("Saving…")
    still_saving: str = added("This is taking longer than usual. Please keep this page open.")
    earlier_title: str = added("Your earlier answers stand")
    earlier_text: str = added(
        "That page had already been saved, so the changes that you made since were not kept."
    )
    about: str = added("More about this one")
    not_loaded: str = "That could not be loaded. Please try again."
    needs_javascript: str = "This study needs JavaScript. Please turn it on and reload the page."
    window_title: str = "Please make this window larger"
    window_text: str = "The study needs at least {width} × {height} pixels. Zooming out also helps."
    window_give_up: str = "My screen is too small"
    window_place_kept: str = added(
        "Your place is kept. To go on from a larger screen, open this link there."
    )
    copy_link: str = added("Copy my link")
    link_copied: str = added("Link copied")
    your_code: str = "Your completion code"
    go_back: str = "Return to the recruitment site"
    no_consent: str = "You chose not to take part. Thank you for your time."
    unfit_device: str = "This study needs a larger screen. Thank you for your interest."
    full: str = "All places are taken at the moment. Thank you for your interest."
    paused: str = "This study is paused. Please try again later."
    closed: str = "This study has ended. Thank you for your interest."
    bad_link: str = "This link lacks your participant id. Please open it from the recruitment site."
    no_session: str = "Please allow cookies for this site, then open your study link again."
    not_found: str = "There is no such page. Please open your study link again."
    server_error: str = (
        "Something went wrong. Your earlier answers are safe. Please reload the page."
    )
    # Declare any new text with `added`, or every stored design would get a different id.
    not_ready: str = added("The next page could not be prepared. Your answers so far are saved.")
    try_again: str = added("Try again")
    next_participant: str = added("Next participant")
    screened_out: str = added("This study is not a match for you. Thank you for your time.")
    number_unclear: str = added(
        "This could be read in two ways. Please write it with no mark between thousands, and with "
        "one or two decimals at most."
    )


def fill(text: str, /, **values: object) -> str:
    """Replace each {name}. Unlike `str.format`, it leaves other braces alone."""
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", str(value))
    return text
