"""Lists the public names with their signatures, and the commands with their options.

After a deliberate change: `python tests/public_interface.py > tests/public_interface.txt`
"""

import argparse
import dataclasses
import importlib
import inspect
import re
from pathlib import Path

from tagloom.cli import COMMANDS
from tagloom.links._options import Options as LinkOptions
from tagloom.rewrite import _rewriter

SOURCES = Path(__file__).parents[1] / "src"
ASSIGNED = re.compile(r"\bself\.(\w+)(?:: .+?)? = ")
PROTOCOLS = ("__call__", "__iter__", "__len__", "__getitem__", "__setitem__", "__bytes__")


def is_public(name):
    return not name.startswith("_")


def module_names():
    """A module is public if it has an `__all__`, and no underscore hides it."""
    for path in SOURCES.rglob("*.py"):
        name = ".".join(path.relative_to(SOURCES).with_suffix("").parts).removesuffix(".__init__")
        if "._" not in name and "\n__all__ = " in path.read_text(encoding="utf-8"):
            yield name


def parameters_of(function):
    for parameter in inspect.signature(function).parameters.values():
        if unpacked := re.search(r"Unpack\[.*?(\w+)\]", str(parameter.annotation)):
            for name in getattr(_rewriter, unpacked[1]).__annotations__:
                yield inspect.Parameter(name, parameter.KEYWORD_ONLY, default=...)
        elif parameter.name != "self":
            default = parameter.default
            is_plain = isinstance(default, str | int | float | None) or default == ()
            yield parameter.replace(
                annotation=parameter.empty,
                default=default if is_plain or default is parameter.empty else ...,
            )


def signature_of(function):
    return str(inspect.Signature(list(parameters_of(function)))).replace("Ellipsis", "...")


def members_of(kind):
    """What tagloom's own classes give it, with the signature of each method."""
    members = {}
    for base in reversed(kind.__mro__):
        if not base.__module__.startswith("tagloom"):
            continue
        members |= dict.fromkeys(inspect.get_annotations(base), "")
        if inspect.isfunction(vars(base).get("__init__")) and not dataclasses.is_dataclass(base):
            members |= dict.fromkeys(ASSIGNED.findall(inspect.getsource(base.__init__)), "")
        for name in filter(is_public, vars(base)):
            member = getattr(base, name)
            members[name] = signature_of(member) if hasattr(member, "__code__") else ""
        members |= {name: "" for name in PROTOCOLS if name in vars(base)}
    return sorted(
        name + rest for name, rest in members.items() if is_public(name) or name in PROTOCOLS
    )


def describe(value):
    if not isinstance(value, type):
        return signature_of(value) if hasattr(value, "__code__") else ""
    initialize = value.__init__
    is_ours = inspect.isfunction(initialize) and initialize.__module__.startswith("tagloom")
    errors = [base.__name__ for base in value.__bases__ if issubclass(base, Exception)]
    heading = (signature_of(initialize) if is_ours else "") + "".join(f" < {e}" for e in errors)
    return heading + "".join(f"\n    .{member}" for member in members_of(value))


def options_of(command):
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"tagloom.cli.{command}").add_arguments(parser)
    for action in parser._actions:
        words = [*action.option_strings]
        if action.nargs != 0:
            choices = "|".join(map(str, action.choices or ()))
            values = action.metavar or choices or action.dest.upper()
            words += [values] if isinstance(values, str) else values
        yield " ".join(words)


def entries():
    """The text of each entry by its name, and the names that need an extra which is missing."""
    found, missing, first_names = {}, [], {}
    for module_name in sorted(module_names()):
        try:
            module = importlib.import_module(module_name)
        except ImportError:
            missing.append(module_name)
            continue
        for attribute in sorted(module.__all__):
            name = f"{module_name}.{attribute}"
            try:
                value = getattr(module, attribute)
            except ImportError:
                missing.append(name)
                continue
            first = first_names.setdefault(id(value), name)
            found[name] = name + (describe(value) if first == name else f" = {first}")
    # The link extractor takes these as **options.
    found["link options"] = f"link options{signature_of(LinkOptions)}"
    for command in COMMANDS:
        options = "".join(f"\n    {option}" for option in sorted(options_of(command)))
        found[f"tagloom {command}"] = f"tagloom {command}{options}"
    return found, missing


if __name__ == "__main__":
    found, missing = entries()
    if missing:
        raise SystemExit(f"install the extras that these need: {', '.join(missing)}")
    print(*found.values(), sep="\n")
