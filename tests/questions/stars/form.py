import re

OPTIONS = ("phrase",)
FIELDS = ("clear", "natural")
CHOICES = "Give 1 to 3 stars on both scales."
COLUMNS = ("key", "trial", "judge", "source", "text", "target", "clear", "natural")


def choice_of(written, _):
    return written if re.fullmatch("[123] [123]", written) else None
