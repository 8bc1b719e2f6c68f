"""Transcribers' marks, which are no words: those of Jefferson's system, of GAT 2 and of CHAT.

The rules read a whole utterance or tier at once, since a comment may run over several labels.
`SEAM` stands between the labels, or at the edges of mentions, and every rule keeps it.
"""

import re
from collections.abc import Iterable
from functools import cache

from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.settings import Settings

# It counts as white space.
SEAM = "\x1f"
# Something was said that nobody understood. It has no letters, so no rule takes it for a word.
UNKNOWN_WORD = "[…]"

_LETTER = r"[^\W\d_]"
# Single brackets hold words that were said, unless they name one of these.
_ACTIONS = """(?:laugh|chuckl|giggl|cough|sigh|sniff|sneez|yawn|gasp|groan|whistl|whisper|breath
    |inhal|exhal|smack|lipsmack|click|beep|knock|nod|shrug|gestur|smil|paus|rustl)"""
# "[click on it]" was said in an overlap, and "[clicks on it]" is a comment.
_EVENTS = rf"""
    {_ACTIONS}e?|sil|spn?|p:|blank_audio|vocalsound|sic
    |(?:{_LETTER}+[\s_-])?
     (?:pause|laugh|laughter|breath|smack|noises?|silence|music|applause|static|crosstalk|stille
       |geräusche?|(?:ein|aus)?atmen
       |(?:{_ACTIONS}(?:e?s|[dg]?ing)|clears|points|pointing|rings|ringing|atmet|zeigt
          |(?:lach|kicher|hust|seufz|räusper|schnief|gähn|flüster|stöhn|nick)(?:e?t|e?nd?)
        )(?:[\s,_-][\w\s,'-]{{0,40}})?
     )
"""
_UNCLEAR = r"inaudible|unintelligible|indistinct|unclear|unverständlich|unv\.?|unk|oov|x{2,}"
_NOT_SAID = re.compile(
    rf"""
    \(\((?:[^()+]|\([^()]*+\)){{0,300}}+\)\)                # ((nods)), but no ((repair + of) + it)
    | <<[^<>]{{1,80}}>(?!>)                                # <<laughing> before its words
    | \((?:ca\.\ ?)?[\d.,:-]+(?:\ ?(?:s|se[ck]\w*)\.?)?\)  # (.) (0.6) (--) (2 sec)
    | [(\[<]\ *(?:{_EVENTS})\ *[)\]>]
    | \[[/*!?<>"-]{{1,3}}\d?\]                             # [/] [>1]
    | \[(?:[*+=%^:-][!?:]?\s|x\s\d)[^\[\]]{{0,80}}\]        # [+ gram] [=! sings]
    | (?<!\S)(?: &[=*{{}}]\S+                              # &=laughs
               | \+[./"!?<^,+]+(?!\S)                      # +... +/.
               | 0{_LETTER}+(?!\S)                         # 0is, for a word that was left out
               | @{{2,}} )
    | (?<![\w.])(?:[.°º·∙]h+|h+[°º]|h{{2,}}|\.(?:pt|mt|tch|tk))(?![\w'’-])\.?  # breaths and smacks
    | \x15\d+_\d+\x15                                      # CHAT's times
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_NOT_UNDERSTOOD = re.compile(
    rf"\( +\)|\([?x ]+\)|[(\[<](?:{_UNCLEAR})(?:[ ,][\w ,.:]{{0,30}})?[)\]>]"
    r"|\[(?:…|\.\.\.)\]|(?<![\w.])(?:xxx|yyy|www)(?!\.?\w)",
    re.IGNORECASE,
)
# Stands for UNKNOWN_WORD while brackets are removed.
_UNKNOWN = "\ufffc"
# CHAT's codes apply to the word before them, or to a group in angle brackets.
_SCOPE = rf"(?:<([^<>{SEAM}]*+)>|(?<![^\s\[])([^\s<>\[\]]++)) *+"
_REPLACED = re.compile(rf"{_SCOPE}\[::? ([^\[\]{SEAM}]*)\]")
_RETRACED = re.compile(rf"{_SCOPE}\[/[/?-]{{1,2}}\]")
_FRAGMENT = re.compile(rf"(?<![\w&])&[-+~]?({_LETTER}[\w:']*)")
_ACCENT = re.compile(rf"({_LETTER}?)[´`]({_LETTER}*)")
_ELLIPSIS = r"(?:\.{2,}+|…++)"
_UNSPACED_ELLIPSIS = re.compile(rf"(?<={_LETTER}){_ELLIPSIS}(?={_LETTER})")
# In this order.
_WITHIN_WORDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"\(([^()/{SEAM}]+)/[^(){SEAM}]+\)", r"\1"),  # of two hearings, the first
        (r"(?<=\w)@[a-z]{1,3}(?:[:$][\w:$&+]+)?(?!\.?\w)", ""),  # b@l
        (rf"(?<={_LETTER})ʔ(?!\w)", "-"),
        (r"[\[\]()<>⌈⌉⌊⌋⎡⎤⎣⎦↑↓↗↘→⇗⇘↕*^~ˈˌʔː≈≋‡∙·⁇⁎☺▁▔◉∆∇¿|\\\u0332]|//", ""),
        (r"(?<!\d)[°º˚◦]|(?<!\d)[£$#](?!\d)|(?<!\d):|:(?!\d)", ""),  # not in 90°, $5 or 1:30
        (rf"!({_LETTER}+)!", r"\1"),
        (rf"(?<={_LETTER})_(?=(?:[smdtn]|re|ll|ve)\b)", "'"),
        (rf"(?<={_LETTER}{{2}})\+(?={_LETTER}{{2}})", "-"),
        # A pause, and no end of a sentence, after which a restart would go unnoticed.
        (rf"[=_]|{_ELLIPSIS}(?={_LETTER}|\s++[a-zß-ÿ])", " "),
        (rf"(?<={_LETTER})(?:--|—)(?={_LETTER})", "— "),
        (rf"(?<={_LETTER})([,;?])(?={_LETTER})", r"\1 "),
        # GAT's level pitch at the end of a phrase, after the capitals of its accent.
        (r"(?<=[A-ZÄÖÜ]{2})([a-zß-ÿ]*+)-(?=\s*+\Z)", r"\1"),
    )
]


def seamed(pieces: Iterable[str]) -> str:
    return SEAM.join(piece.replace(SEAM, " ") for piece in pieces)


def without_comments(text: str, settings: Settings) -> str:
    """Without pauses, comments and codes, and the corpus's own marks."""
    if not settings.is_typed:
        text = _NOT_UNDERSTOOD.sub(f" {_UNKNOWN} ", re.sub(r"\(h+\)", "", text))
        text = _REPLACED.sub(r"\3", text)
        text = _RETRACED.sub(lambda found: _broken_off(found[1] or found[2] or ""), text)
        text = _NOT_SAID.sub(lambda found: " " + SEAM * found[0].count(SEAM), text)
    own = tuple(filter(None, settings.markup.no_words))
    return _own_marks(own).sub("", text) if own else text


def plainly_spelt(text: str, settings: Settings) -> str:
    """Without the marks of how words were said. In typed text, those are the writer's own."""
    lexicon = settings.lexicon
    text = _ACCENT.sub(lambda found: _apostrophe(found, lexicon, settings.is_typed), text)
    if settings.is_typed:
        return _UNSPACED_ELLIPSIS.sub(r"\g<0> ", text)
    text = _FRAGMENT.sub(lambda found: _filler(found[1], lexicon), text)
    for pattern, replacement in _WITHIN_WORDS:
        text = pattern.sub(replacement, text)
    return text.replace(_UNKNOWN, UNKNOWN_WORD)


def _broken_off(words: str) -> str:
    """Cut-off words are no part of a phrase, and are blanked with the one that they lead up to."""
    return re.sub(r"(?<=\w)(?!\S)", "-", words) + " "


def _filler(word: str, lexicon: Lexicon) -> str:
    word = word.replace(":", "")
    return word if word.lower() in lexicon.fillers else _broken_off(word.replace("_", " "))


def _apostrophe(found: re.Match[str], lexicon: Lexicon, is_typed: bool) -> str:
    """Before a stressed syllable, GAT's accents mark pitch."""
    before, after = found.groups()
    clitic = f"'{after.lower()}"
    is_clitic = clitic in lexicon.clitics or clitic in lexicon.contractions or clitic == "'t"
    if is_clitic or (before and not after[:1].isupper()):
        return f"{before}'{after}"
    return found[0] if is_typed else before + after


@cache
def _own_marks(marks: tuple[str, ...]) -> re.Pattern[str]:
    ordered = sorted(marks, key=len, reverse=True)
    return re.compile("|".join(re.escape(m).replace(r"\*", f"[^{SEAM}]*?", 1) for m in ordered))
