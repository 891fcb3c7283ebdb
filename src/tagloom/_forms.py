"""Which form an element belongs to: https://html.spec.whatwg.org/#reset-the-form-owner"""

from tagloom._core.dom import Element, parsed_form
from tagloom._vocabulary import LISTED_CONTROLS


def form_owner(element: Element) -> Element | None:
    is_listed = element.tag in LISTED_CONTROLS and element.namespace == "html"
    if is_listed and (name := element.get("form")) is not None:
        return _form_named(element, name)
    if form := parsed_form(element):
        return form
    around = element.parent
    while isinstance(around, Element) and (form := around.closest("form")):
        if _is_form(form):
            return form
        around = form.parent
    return None


def _form_named(control: Element, name: str) -> Element | None:
    if not name:
        return None
    selector = "#" + "".join(f"\\{ord(character):x} " for character in name)
    found = control.document.select_one(selector)
    if found and found["id"] != name:  # In quirks mode, "#" ignores letter case.
        found = control.document.select_one(f'{selector}[id="{selector[1:]}"]')
    return found if found and _is_form(found) else None


def _is_form(element: Element) -> bool:
    return element.tag == "form" and element.namespace == "html"
