import re

OPTIONS = ("phrase",)
FACTS = ()
HIDES_TARGET, MAY_BORROW = False, True
CHOICES = "Give 1 to 3 stars on both scales."
COLUMNS = ("key", "trial", "judge", "source", "text", "target", "clear", "natural")


def fields_of(_):
    return "clear", "natural"


def choice_of(written, _):
    return written if re.fullmatch("[123] [123]", written) else None
