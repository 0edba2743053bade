import pytest

from tasks.engine.errors import BadRequest
from tasks.sources.pins_file import load_pins

SHA = "ab" * 32
TABLE = f'[sources.acl."1.0"]\nurl = "https://example.org/a.tgz"\nsha256 = "{SHA}"\n'


def test_every_shipped_profile_resolves():
    pins = load_pins()
    assert set(pins.profiles) == {"24.02", "26.01", "26.01-r28", "debian"}
    for profile in pins.profiles.values():
        assert all(pins.pin(*entry).address for entry in profile.items())


def test_an_overlay_changes_only_what_it_names(pins):
    pins(TABLE + '[profiles."24.02"]\nacl = "1.0"\n')
    assert load_pins().profile(None).items() >= {"acl": "1.0", "ndk": "r25"}.items()
    assert load_pins().pin("acl", "24.02").tag == "v24.02"


def test_a_file_as_windows_saves_it_means_the_same(pins):
    pins(TABLE)
    clean = load_pins()
    pins(b"\xef\xbb\xbf" + TABLE.replace("\n", "\r\n").replace(SHA, SHA.upper()).encode())
    assert load_pins() == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("sha256", "sha265"), "'sha265'. Did you mean 'sha256'"),
        (TABLE.replace(SHA, "abc"), "must be 64 hexadecimal digits"),
        (TABLE.replace("sha256", "#"), "needs url and sha256"),
        (TABLE + 'git = "x"', "needs url and sha256"),
        (TABLE.replace('"1.0"', "1.0"), "Put a name with dots in quotes"),
        ('[profiles.24.02]\nacl = "24.02"', "Put a name with dots in quotes"),
        (TABLE + 'patches = "a.patch"', "must be a list"),
        ("[profiles.mine]\nacl = 24.02", "must be a string in quotes, not 24.02"),
        ('[profiles.mine]\nacl = "9"', "Unknown acl version in profile mine: '9'"),
        ('[profiles.mine]\nalc = "24.02"', "Did you mean 'acl'"),
        ('default = "none"', "Unknown profile 'none'"),
        ('[sources."../x".v]', "may hold only letters"),
        ("x = [", "In "),
        ("x = " + "[" * 5000, "In "),
        ("#" * (2**20 + 1), "larger than the limit"),
        (TABLE.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_with_its_file(pins, text, message):
    path = pins(text)
    with pytest.raises(BadRequest, match=message) as error:
        load_pins()
    assert str(path) in str(error.value)
