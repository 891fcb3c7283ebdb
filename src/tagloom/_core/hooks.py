"""What the binding needs from the packages above it, which it never imports.

`tagloom._hooks` says where each hook is. It loads at the first use of `hooks.<name>`, which from
then on is a plain attribute of this module.
"""

_loaders: dict[str, "Callable[[], object]"] = {}

TYPE_CHECKING = False  # The typing module is slow to import.
if TYPE_CHECKING:
    from collections.abc import Callable


def provide(loader: "Callable[[], object]") -> None:
    """Decorates a function that returns the hook of the same name."""
    _loaders[loader.__name__] = loader


def __getattr__(name: str) -> object:
    if name not in _loaders:
        raise AttributeError(f"no hook named {name!r} has been provided")
    hook = globals()[name] = _loaders[name]()
    return hook
