"""The text inside an element, in the marked form that core/links/finder.h describes."""

from tagloom._core.links import ALT, BREAK, HIDDEN_END, HIDDEN_START
from tagloom.links._values import words

LONGEST_TEXT = 1024


def _runs(content: str) -> tuple[list[str], list[str]]:
    """The runs of text, which a block's edge or an image parts, and the images' alt texts."""
    first, *others = content.split("\0")
    texts, alts, hidden = [first], list[str](), 0
    for run in others:
        mark, text = "\0" + run[:1], run[1:]
        if mark == HIDDEN_START:
            hidden += 1
        elif mark == HIDDEN_END and hidden:
            hidden -= 1
            if not hidden:
                texts[-1] += text
        elif not hidden:
            (alts if mark == ALT else texts).append(text)
    return texts, alts


def body_of(content: str) -> str:
    """The text as it is written, without tags."""
    return "".join(_runs(content)[0])


def readable(content: str) -> str:
    """What a reader sees, on one line; or if that is nothing, the alt texts."""
    if "\0" not in content:
        return "" if content.isspace() else one_line(content)
    texts, alts = _runs(content)
    text = " ".join(texts)
    return one_line(text if text.strip() else " ".join(alts))


def one_line(text: str) -> str:
    return " ".join(words(text))[:LONGEST_TEXT].rstrip(" ")


def image(alt: str) -> str:
    return ALT + alt.replace("\0", "\ufffd") + BREAK
