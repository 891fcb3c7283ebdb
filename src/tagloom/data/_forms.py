"""What a form submits: https://html.spec.whatwg.org/#constructing-the-form-data-set"""

import unicodedata
from collections.abc import Iterator

from tagloom import Document, Element
from tagloom.data._elements import collapsed, expect, whole_number
from tagloom.data._inputs import UNDIRECTED, sanitized

_CONTROLS = "button, input, select, textarea"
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
            if "dirname" in control and control.tag in ("input", "textarea"):
                pairs += _direction_pairs(control, kind, values)
    return pairs


def _controls_of(form: Element) -> list[Element]:
    # A form that lasted until its end tag holds its controls, unless they name it from outside.
    is_named_outside = "id" in form and form.document.select_one("[form]") is not None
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
    options = [each for each in select.select("option") if _select_of(each) is select]
    selected = [option for option in options if "selected" in option]
    if "multiple" not in select:
        selected = selected[-1:]
        if not selected and (whole_number(select.get("size")) or 1) == 1:
            selected = [option for option in options if not _is_disabled(option)][:1]
    return [option for option in selected if not _is_disabled(option)]


def _select_of(option: Element) -> Element | None:
    parent = option.parent
    if not isinstance(parent, Element) or option.namespace != "html":
        return None
    return parent.closest("select, datalist, option")


def _is_disabled(option: Element) -> bool:
    group = option.closest("optgroup, select")
    return "disabled" in option or bool(group and group.matches("optgroup[disabled]"))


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


def _direction_pairs(control: Element, kind: str, values: list[str]) -> list[tuple[str, str]]:
    """https://html.spec.whatwg.org/#the-directionality"""
    if kind in UNDIRECTED:
        return []
    setter = control.closest(_SETS_DIRECTION)
    if setter is None or (kind == "tel" and setter is not control):
        direction = "ltr"
    elif (direction := setter.get("dir", "").lower()) not in ("ltr", "rtl"):
        text = values[0] if setter is control else setter.readable_text(exclude=_SETS_DIRECTION)
        strong = (_DIRECTIONS.get(unicodedata.bidirectional(each)) for each in text)
        direction = next(filter(None, strong), "ltr")
    return [(control["dirname"], direction)]
