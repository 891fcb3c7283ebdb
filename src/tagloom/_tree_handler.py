"""What a client provides to have the parser build its own tree."""

from abc import abstractmethod
from typing import Protocol, TypeVar

NodeT = TypeVar("NodeT")


class TreeHandler(Protocol[NodeT]):
    """Builds a tree for `Parser(tree=handler)`, as the input arrives. A node is anything but a str.

    A handler may also have any of these:

    - `set_quirks_mode(mode)`, with "no-quirks", "limited-quirks" or "quirks".
    - `associate_form(element, form)`, for a control that belongs to a form.
    - `set_encoding(name)`, once: when the input has decided it, or else at the end.
    - `finish_script(element)`, after a script's end tag. It may pause the parser or insert markup.
    - `ref(node)` and `unref(node)`, before and after the parser uses a node other than the
      document. They balance, however the parse ends.
    - `create_cruft(source)`, for a token that fits nowhere. A grammar requires it.
    """

    @abstractmethod
    def create_document(self) -> NodeT:
        """The top of the tree, or of a fragment. `Parser.close` returns it."""

    @abstractmethod
    def create_element(self, name: str, namespace: str, attrs: dict[str, str], /) -> NodeT:
        """The namespace is "html", "svg" or "mathml". The handler may keep `attrs`."""

    @abstractmethod
    def create_comment(self, text: str, /) -> NodeT: ...

    @abstractmethod
    def create_doctype(self, name: str, public_id: str, system_id: str, /) -> NodeT:
        """A missing part is empty."""

    @abstractmethod
    def create_instruction(self, target: str | None, text: str, /) -> NodeT:
        """The target is None for what a grammar's delimiters enclose."""

    @abstractmethod
    def append(self, parent: NodeT, child: NodeT | str, /) -> None:
        """Adds a node that has no parent, or text, which joins any text just before it."""

    @abstractmethod
    def insert_before(self, sibling: NodeT, child: NodeT | str, /) -> None:
        """As `append`, but just before an element that has a parent."""

    @abstractmethod
    def remove(self, element: NodeT, /) -> None:
        """Takes an element from its parent."""

    @abstractmethod
    def move_children(self, source: NodeT, target: NodeT, /) -> None:
        """Appends all of one element's children to another, in order."""

    @abstractmethod
    def add_attributes(self, element: NodeT, attrs: dict[str, str], /) -> None:
        """Gives an element those of the attributes that it lacks."""

    @abstractmethod
    def clone(self, element: NodeT, /) -> NodeT:
        """A deep copy that has no parent."""

    @abstractmethod
    def template_contents(self, template: NodeT, /) -> NodeT:
        """The node that takes a template's children, which may be the template itself."""


def check_handler(handler: object, *, has_grammar: bool) -> None:
    """Refuses a handler at once, rather than at the rare page that needs what it lacks."""
    if isinstance(handler, type):
        raise TypeError(f"tree must be a handler, not its class; try {handler.__name__}()")
    required = {*TreeHandler.__abstractmethods__, *(["create_cruft"] if has_grammar else [])}
    missing = sorted(name for name in required if not callable(getattr(handler, name, None)))
    if missing:
        raise TypeError(f"the tree handler lacks {', '.join(missing)}; see tagloom.TreeHandler")
