import pytest

from pipeline.errors import SiturefError
from pipeline.systems.chat.settings import read_chat_settings

GOOD = 'url = "http://127.0.0.1:8080/v1"\nmodel = "m"\n'
SECRET = "hf_aBc123SecretKey"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "chat.toml").write_bytes(text.encode(encoding))
    return read_chat_settings(tmp_path / "chat.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    assert read(tmp_path, GOOD.replace("\n", "\r\n"), encoding) == read(tmp_path, GOOD)


def test_sampling_replaces_the_usual_settings(tmp_path):
    assert read(tmp_path, GOOD).sampling["temperature"] == 0
    assert read(tmp_path, GOOD + "[sampling]").sampling == {}
    nested = "[sampling]\nstop = ['x']\nchat_template_kwargs = { enable_thinking = false }"
    assert read(tmp_path, GOOD + nested).sampling == {
        "stop": ["x"],
        "chat_template_kwargs": {"enable_thinking": False},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('model = "m"', "no address"),
        ('url = "localhost:8080"\nmodel = "m"', "line 1: url is no address"),
        (f'url = "https://me:{SECRET}@example.org"\nmodel = "m"', "without a password"),
        (f'url = "https://example.org?key={SECRET}"\nmodel = "m"', "without a password"),
        ('url = "http://127.0.0.1:8080/v1"', "names no model"),
        (f'{GOOD}api_key = "{SECRET}"', "line 3: .*environment variable"),
        (f'{GOOD}api_key_env = "{SECRET}"', "no variable's name"),
        (f'{GOOD}[sampling]\napi_key = "{SECRET}"', "line 4: .*cannot stand under"),
        (f'{GOOD}[sampling]\nextra_headers = {{ a = "{SECRET}" }}', "the report shows"),
        (f"{GOOD}[sampling]\nexamples = 3", "Move it above"),
        (f"{GOOD}[sampling]\nstream = true", "Delete it"),
        (f"{GOOD}[sampling]\ntemperature = nan", "finite"),
        (f"{GOOD}temperature = 1", r"goes under \[sampling\]"),
        (f"{GOOD}exampels = 1", "Did you mean examples"),
        (f'{GOOD}examples = "two"', "a whole number"),
        (f"{GOOD}at_once = 0", "Give 1 to 64"),
        (f'{GOOD}prompt = "absent.txt"', "there is no file"),
        (f"{GOOD}sampling = 1", "a table"),
    ],
)
def test_a_fault_is_named_and_a_key_is_not_repeated(tmp_path, text, message):
    with pytest.raises(SiturefError, match=message) as raised:
        read(tmp_path, text)
    assert SECRET not in str(raised.value)
