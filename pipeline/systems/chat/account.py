"""What the report says of a chat model."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ChatAccount:
    """`served_as` has the server's own names for the model. It may not count tokens.

    `example` is the `template` as it was filled in for the first item.
    """

    url: str
    model: str
    served_as: tuple[str, ...]
    settings: str
    examples: int
    pictures: bool
    dates: str
    requests: int
    prompt_tokens: int | None
    completion_tokens: int | None
    template: str
    example: str
