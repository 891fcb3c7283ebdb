"""Hands the binding the Python functions that it calls. Each loads when it is first needed."""

from tagloom._core.hooks import provide


@provide
def compile_selector() -> object:
    from tagloom.select import compile_selector

    return compile_selector


@provide
def evaluate_xpath() -> object:
    from tagloom.xpath import evaluate

    return evaluate


@provide
def load_grammar() -> object:
    from tagloom.grammar import Grammar

    return Grammar.load


@provide
def form_owner() -> object:
    from tagloom._forms import form_owner

    return form_owner


@provide
def new_joiner() -> object:
    from tagloom._encoding.transcoders import Joiner

    return Joiner
