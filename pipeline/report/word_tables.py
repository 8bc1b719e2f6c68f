"""Tables of the systems' own words: against the speakers', for the listener, and from a chat."""

from collections.abc import Iterator, Mapping

from pipeline.evaluation.results import BY_CHANCE, HUMAN, NO_PHRASE, Metrics
from pipeline.report.system_tables import CORRECTION, estimates, system_label
from pipeline.report.table import Estimate, Number, ReportTable, Style
from pipeline.systems.chat.account import ChatAccount
from pipeline.systems.lineup import title_of

_SOURCES = {HUMAN: "the speakers", NO_PHRASE: "no phrase at all", BY_CHANCE: "an even guess"}


def text_table(metrics: Metrics) -> ReportTable:
    measures = {
        "exact": ("Same string", Style.RATE),
        "word_edits": ("Word edits", Style.HUNDREDTHS),
        "character_edits": ("Character edits", Style.TENTHS),
        "chrf": ("chrF", Style.TENTHS),
    }
    return ReportTable.of(
        "texts",
        "Each system's texts against the speakers' in the test dialogs: means, with 95% intervals. "
        "Each system is in its own words, which take nothing from the speaker's phrase.",
        ("System", *(title for title, _ in measures.values())),
        [
            [
                system_label(metrics.title(system)),
                *(
                    Estimate(getattr(scores, name), style, scores.intervals[name])
                    for name, (_, style) in measures.items()
                ),
            ]
            for system, scores in metrics.texts.items()
        ],
    )


def listener_tables(metrics: Metrics) -> Iterator[ReportTable]:
    def title(source: str) -> str:
        is_scored = source in metrics.lineup
        return _SOURCES.get(source) or (metrics.title(source) if is_scored else title_of(source))

    if not (found := metrics.listener):
        return
    yield ReportTable.of(
        "listener",
        "How often the model listener picks the target, with 95% intervals. It is a proxy for "
        "human listeners.",
        ("Words from", "Targets", "Found"),
        [(system_label(title(name)), found.n, each) for name, each in estimates(found).items()],
    )
    yield ReportTable.of(
        "listener-tests",
        "Differences in how often the model listener picks the target, in points. " + CORRECTION,
        ("Words from", "Verdict", "Rival", "Difference", "p", "Corrected for"),
        [
            (
                system_label(title(test.first)),
                test.verdict,
                title(test.second),
                Estimate(test.difference, Style.POINTS, test.interval),
                Number(test.p, Style.P),
                test.among or None,
            )
            for test in found.differences
        ],
        latex_omits=["Verdict"],
    )


def miss_table(metrics: Metrics) -> ReportTable:
    causes = sorted({cause for counts in metrics.misses.values() for cause in counts})
    return ReportTable.of(
        "misses",
        "Replies that were no usable phrase. Each is wrong in every automatic score, and costs as "
        "many edits as the speakers' longest phrase has. None goes to a judge.",
        ("System", "Targets", "Misses", *(f"Of these: {cause}" for cause in causes)),
        [
            (
                system_label(metrics.title(name)),
                metrics.exact_match.n,
                sum(counts.values()),
                *(counts.get(cause, 0) for cause in causes),
            )
            for name, counts in metrics.misses.items()
        ],
    )


def chat_table(chats: Mapping[str, ChatAccount]) -> ReportTable:
    def facts(chat: ChatAccount) -> Iterator[tuple[str, str]]:
        yield "Model", chat.model
        yield "The server's name for it", ", ".join(chat.served_as) or "none given"
        yield "Server", chat.url
        yield "Settings", chat.settings
        yield "Examples", str(chat.examples)
        yield "Pictures", "yes" if chat.pictures else "no"
        yield "Asked (UTC)", chat.dates
        yield "Requests", f"{chat.requests:,}"
        for name, count in (("Prompt", chat.prompt_tokens), ("Reply", chat.completion_tokens)):
            yield f"{name} tokens", "not counted by the server" if count is None else f"{count:,}"

    rows = [(title_of(name), *fact) for name in sorted(chats) for fact in facts(chats[name])]
    return ReportTable.of("chat", "How chat models were asked.", ("System", "What", "Value"), rows)
