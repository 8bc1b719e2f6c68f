import pytest

from benchmarks.mock_chat import completion, serving


@pytest.fixture
def mock():
    with serving(lambda _: completion("the red door")) as server:
        yield server
