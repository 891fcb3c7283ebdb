"""What a form submits: https://html.spec.whatwg.org/#constructing-the-form-data-set"""

import functools
import itertools
import unicodedata
from collections.abc import Iterator

from tagloom import Document, Element
from tagloom.data._elements import Closest, collapsed, expect, whole_number
from tagloom.data._inputs import UNDIRECTED, sanitized

_CONTROLS = "button, input, select, textarea"
_FORM_IDS = "[form]::attr(form)"
_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_SETS_DIRECTION = "[dir=ltr i], [dir=rtl i], [dir=auto i], bdi"


def form_values(form: Element, submitter: Element | None = None) -> list[tuple[str, str]]:
    """The names and values that a browser would submit, in its order, before any script has run.

    `submitter` is the button that is pressed, if any. A file input's value is "".
    """
    expect(form, "form")
    if submitter is not None and not (submitter.form is form and _can_submit(submitter)):
        raise ValueError("the submitter must be one of this form's submit buttons")
    controls = [(control, _type_of(control)) for control in _controls_of(form)]
    # Checking a radio button unchecks the others of its name.
    checked = {
        control.get("name"): control
        for control, kind in controls
        if kind == "radio" and "checked" in control
    }
    directions = _Directions()
    pairs: list[tuple[str, str]] = []
    for control, kind in controls:
        name = control.get("name", "")
        is_idle_button = kind in ("submit", "image", "reset", "button") and control is not submitter
        if is_idle_button or control.matches(":disabled"):
            continue
        if kind == "image":
            pairs += [(f"{name}.{axis}" if name else axis, "0") for axis in "xy"]
        elif name and (kind != "radio" or checked.get(name) is control):
            values = list(_values(control, kind))
            pairs += [(name, value) for value in values]
            has_text = control.tag in ("input", "textarea") and kind not in UNDIRECTED
            if has_text and "dirname" in control:
                pairs.append((control["dirname"], directions.of(control, kind, values[0])))
    return pairs


def _controls_of(form: Element) -> list[Element]:
    # A form that lasted until its end tag holds its controls, unless they name it from outside.
    is_named_outside = "id" in form and form["id"] in form.document.select_values(_FORM_IDS)
    scope = form if form.end_tag is not None and not is_named_outside else _top_of(form)
    controls = scope.select(_CONTROLS)
    return [each for each in controls if each.namespace == "html" and each.form is form]


def _top_of(form: Element) -> Element | Document:
    """A template's contents are a tree of their own."""
    top: Element | Document = form
    for top in form.ancestors():
        if isinstance(top, Element) and top.tag == "template":
            break
    return top


def _type_of(control: Element) -> str:
    kind = control.get("type", "")
    kind = kind.lower() if kind.isascii() else ""
    if control.tag == "button":
        return kind if kind in ("reset", "button") else "submit"
    if control.tag != "input":
        return f"<{control.tag}>"
    return kind if kind.replace("-", "").isalpha() else "text"


def _can_submit(control: Element) -> bool:
    return _type_of(control) in ("submit", "image")


def _values(control: Element, kind: str) -> Iterator[str]:
    if kind == "<select>":
        yield from map(_option_value, _selected(control))
    elif kind == "<textarea>":
        yield control.text.replace("\r\n", "\n").replace("\r", "\n")
    elif kind in ("checkbox", "radio"):
        if "checked" in control:
            yield control.get("value", "on")
    elif kind == "hidden" and control["name"].lower() == "_charset_":
        yield "UTF-8"
    elif kind in ("hidden", "submit"):
        yield control.get("value", "Submit" if control.matches("input[type=submit i]") else "")
    else:
        yield "" if kind == "file" else sanitized(kind, control)


def _selected(select: Element) -> list[Element]:
    """https://html.spec.whatwg.org/#selectedness-setting-algorithm"""
    holder_of, group_of = Closest("select, datalist, option"), Closest("optgroup, select")

    def is_enabled(option: Element) -> bool:
        group = group_of(option)
        return "disabled" not in option and not (group and group.matches("optgroup[disabled]"))

    options = [
        option
        for option in select.select("option")
        if option.namespace == "html" and holder_of(option.parent) is select
    ]
    selected = [option for option in options if "selected" in option]
    if "multiple" not in select:
        selected = selected[-1:]
        if not selected and (whole_number(select.get("size")) or 1) == 1:
            selected = list(itertools.islice(filter(is_enabled, options), 1))
    return list(filter(is_enabled, selected))


def _option_value(option: Element) -> str:
    if "value" in option:
        return option["value"]
    texts, waiting = [], option.children[::-1]
    while waiting:
        node = waiting.pop()
        if node.kind == "text":
            texts.append(node.text)
        elif isinstance(node, Element) and node.tag not in ("script", "template"):
            waiting += reversed(node.children)
    return collapsed("".join(texts))


class _Directions:
    """https://html.spec.whatwg.org/#the-directionality"""

    def __init__(self) -> None:
        self._setter_of = Closest(_SETS_DIRECTION)
        self._by_text = functools.cache(
            lambda setter: _direction_of(setter.readable_text(exclude=_SETS_DIRECTION))
        )

    def of(self, control: Element, kind: str, value: str) -> str:
        setter = self._setter_of(control)
        if setter is None or (kind == "tel" and setter is not control):
            return "ltr"
        if (direction := setter.get("dir", "").lower()) in ("ltr", "rtl"):
            return direction
        return _direction_of(value) if setter is control else self._by_text(setter)


def _direction_of(text: str) -> str:
    strong = (_DIRECTIONS.get(unicodedata.bidirectional(each)) for each in text)
    return next(filter(None, strong), "ltr")
