"""A chat model behind a server of the OpenAI chat completions protocol. See docs/chat.md."""
