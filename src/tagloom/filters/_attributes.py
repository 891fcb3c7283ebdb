"""The stock filters that edit attributes and classes."""

from collections.abc import Callable

from tagloom.filters._classes import ClassList
from tagloom.rewrite import Element, Rewriter


def set_attribute(rewriter: Rewriter, selector: str, name: str, value: str = "") -> None:
    """Sets an attribute on the elements that match. The value is text, whatever it holds."""

    def set_on(element: Element) -> None:
        element.attrs[name] = value

    _edit(rewriter, selector, set_on)


def set_code(rewriter: Rewriter, selector: str, name: str, value: str) -> None:
    """Sets an attribute to template code, such as `{{ nonce }}`, which is written as it is."""

    def set_on(element: Element) -> None:
        element.attrs.set_code(name, value)

    _edit(rewriter, selector, set_on)


def remove_attribute(rewriter: Rewriter, selector: str, name: str) -> None:
    """Removes an attribute from the elements that match."""
    _check_attribute(name)

    def remove(element: Element) -> None:
        if name in element.attrs:
            del element.attrs[name]

    _edit(rewriter, selector, remove)


def rename_attribute(rewriter: Rewriter, selector: str, old: str, new: str) -> None:
    """Renames an attribute, and leaves its value as it is written. It replaces one that has the
    new name, as `data-src` should a placeholder's `src`."""
    _check_attribute(old)
    _check_attribute(new)

    def rename(element: Element) -> None:
        if old in element.attrs:
            element.attrs.rename(old, new)

    _edit(rewriter, selector, rename)


def add_class(rewriter: Rewriter, selector: str, name: str) -> None:
    """Adds a class, or several with spaces between them, to the elements that match."""
    names = _classes("name", name)
    _edit_classes(rewriter, selector, lambda classes: classes.with_added(names))


def remove_class(rewriter: Rewriter, selector: str, name: str) -> None:
    """Removes a class, or several with spaces between them, from the elements that match."""
    removals = dict.fromkeys(_classes("name", name), "")
    _edit_classes(rewriter, selector, lambda classes: classes.with_replaced(removals))


def rename_class(rewriter: Rewriter, selector: str, old: str, new: str) -> None:
    """Puts one class in the place of another, on the elements that match."""
    olds, news = _classes("old", old), _classes("new", new)
    if len(olds) > 1 or len(news) > 1:
        raise ValueError(f"give one class for old and one for new, not {old!r} and {new!r}")
    _edit_classes(rewriter, selector, lambda classes: classes.with_replaced({olds[0]: news[0]}))


def _edit_classes(rewriter: Rewriter, selector: str, change: Callable[[ClassList], str]) -> None:
    def edit(element: Element) -> None:
        value = element.attrs.get("class", "")
        if (new := change(ClassList(value, element._document.grammar))) != value:
            element.attrs["class"] = new

    _edit(rewriter, selector, edit)


def _edit(rewriter: Rewriter, selector: str, handler: Callable[[Element], None]) -> None:
    trial = Rewriter()
    trial.on("p", handler)
    trial.rewrite("<p>")  # A bad name or value is refused now, not on some page.
    rewriter.on(selector, handler, templates=True)


def _check_attribute(name: str) -> None:
    set_attribute(Rewriter(), "p", name)


def _classes(keyword: str, text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(text.split()))
    if not names or any(name.startswith(".") for name in names):
        raise ValueError(f"{keyword}: {text!r} is not the name of a class; write it without a dot")
    return names
