import json
import random

import ada_url
import pytest

from support import shared
from tagloom._core.urls import PlainBase
from tagloom.links import UrlNormalizer, _normalizer
from tagloom.urls._resolving import Base


def test_the_url_standard_cases():
    cases = json.loads(shared("url/urltestdata.json").read_bytes())
    shortcuts = 0
    for case in (case for case in cases if isinstance(case, dict)):
        base = Base(ada_url.URL(case["base"]).href if case["base"] else "")
        assert base.resolve(case["input"]) == case.get("href"), case
        shortcuts += base.plain.join(case["input"]) is not None
    assert shortcuts > 40


def test_the_shortcut_agrees_with_ada_on_random_input():
    bases = [
        "https://example.com/",
        "http://u:p@example.com:8080/a//b/c.html?x/y=1#z?/",
        "http://[::1]/a/?",
        "ftp://example.com/a/b",
        "file:///C:/a",
        "mailto:x@example.com",
    ]
    starts = ["", "", "/", "//", "http://", "https://", "https://a.b", "../", "?", "#", "http:"]
    common = [*"//..ab-1?#", "..", "./", "../", "%2e", "%2E", "xn--", "0x", ".com", ":80", "é"]
    generator, shortcuts = random.Random(0), 0
    for _ in range(60_000):
        base, pieces = generator.choice(bases), generator.choices(common, k=generator.randint(0, 6))
        if generator.random() < 0.5:
            pieces.insert(generator.randint(0, len(pieces)), chr(generator.randrange(128)))
        reference = generator.choice(starts) + "".join(pieces)
        url = PlainBase(base).join(reference)
        if url is not None:
            shortcuts += 1
            assert url == ada_url.join_url(base, reference), (base, reference)
    assert shortcuts > 8000


def test_a_lone_surrogate_is_replaced():
    assert Base("http://a.test/").resolve("\ud800") == "http://a.test/%EF%BF%BD"


@pytest.mark.parametrize(
    ("step", "url", "normal"),
    [
        ("remove_fragment", "http://a.test/p#f", "http://a.test/p"),
        ("lower_case_scheme_host", "HTTP://U@A.Test/P", "http://U@a.test/P"),
        ("upper_case_escapes", "http://a.test/%c3%a9?%2f", "http://a.test/%C3%A9?%2F"),
        ("decode_unreserved", "http://a.test/%7E%41%2F", "http://a.test/~A%2F"),
        ("remove_default_port", "https://[::1]:443/", "https://[::1]/"),
        ("encode_illegal", "http://a.test/é |%?[]", "http://a.test/%C3%A9%20%7C%25?%5B%5D"),
        ("remove_dot_segments", "http://a.test/../a/./b/c/..", "http://a.test/a/b/"),
        ("remove_duplicate_slashes", "http://a.test//a///b?//", "http://a.test/a/b?//"),
        ("remove_directory_index", "http://a.test/a/Index.php?q", "http://a.test/a/?q"),
        ("remove_trailing_slash", "http://a.test/a/?q", "http://a.test/a?q"),
        ("add_trailing_slash", "http://a.test/a?q", "http://a.test/a/?q"),
        ("remove_www", "http://www.a.test/", "http://a.test/"),
        ("add_www", "http://a.test/", "http://www.a.test/"),
        ("remove_session_ids", "http://a.test/;jsessionid=1?PHPSESSID=2&a", "http://a.test/?a"),
        ("remove_empty_parameters", "http://a.test/?a=&b=1&&c", "http://a.test/?b=1"),
        ("sort_query", "http://a.test/?b=2&a=9&b=1", "http://a.test/?a=9&b=2&b=1"),
        ("remove_empty_query", "http://a.test/?", "http://a.test/"),
        ("remove_query", "http://a.test/?a=1", "http://a.test/"),
        ("lower_case_path", "http://a.test/A%2F?B", "http://a.test/a%2F?B"),
        ("lower_case_query", "http://a.test/A?B=C", "http://a.test/A?b=c"),
        ("secure_scheme", "http://a.test:443/", "https://a.test/"),
        ("unsecure_scheme", "https://a.test/", "http://a.test/"),
    ],
)
def test_each_step_of_the_normalizer_can_be_switched(step, url, normal):
    normalize = UrlNormalizer(**{step: True})
    assert normalize(url) == normalize(normal) == normal
    assert UrlNormalizer(**{step: False})(url) == url


def test_the_normalizers_shortcut_changes_nothing(monkeypatch):
    starts = [
        "http://a.b/",
        "http://a.b/",
        "https://A.b/",
        "x://a:80/",
        "http://a",
        "1://a/",
        ":///",
    ]
    pieces = [*"/?#.aA%[ é", "%2F", "%2f", "%41", "%C3", "%7", "index.html", "=&"]
    generator = random.Random(0)
    urls = [generator.choice(starts) + "".join(generator.choices(pieces, k=3)) for _ in range(3000)]
    normalizers = [UrlNormalizer(), UrlNormalizer(remove_fragment=False, lower_case_path=True)]
    quick = [list(map(normalize, urls)) for normalize in normalizers]
    assert sum(_normalizer.if_normal(url, True) is not None for url in urls) > 150
    monkeypatch.setattr(_normalizer, "if_normal", lambda *arguments: None)
    assert [list(map(normalize, urls)) for normalize in normalizers] == quick


def test_replacements_run_last():
    normalize = UrlNormalizer(replacements=[(r"/(\d+)$", r"?page=\1")])
    assert normalize("http://a.test/list/2#top") == "http://a.test/list?page=2"


def test_steps_that_undo_each_other_are_refused():
    with pytest.raises(ValueError, match="undo each other"):
        UrlNormalizer(add_www=True, remove_www=True)
