"""`--language-model`, for the commands that propose mentions."""

import argparse
import sys

from pipeline.build.code import missing_for_language_model, require_language_model
from pipeline.corpus.settings import Settings
from pipeline.errors import SiturefError

AUTO, NONE = "auto", "none"
_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def add_encoder(parser: argparse.ArgumentParser, default: str = AUTO) -> None:
    told = (
        f"the hub name or folder of a text encoder that helps to find spans, or {NONE}; "
        f"{AUTO} takes a small one if situref[lm] is installed (default: {default})"
    )
    parser.add_argument("--language-model", default=default, metavar="NAME", help=told)


def chosen_encoder(named: str, settings: Settings) -> str:
    """Empty for none. Proposals are only a little worse without, so `auto` never fails."""
    if named == NONE or (named == AUTO and missing_for_language_model()):
        return ""
    if named != AUTO:
        require_language_model()
        return named
    source = _ENGLISH if settings.is_english else _MULTILINGUAL
    print(f"Loading the text encoder {source}. The first use downloads it.", file=sys.stderr)
    from pipeline.marking.encoder import load

    try:
        load(source)
    except SiturefError as error:
        print(f"Going on without it: {error.problems[0].cause}.", file=sys.stderr)
        return ""
    return source
