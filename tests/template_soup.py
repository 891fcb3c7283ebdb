"""Generated templates with sound markup in every rendering, and white space of every kind."""

import itertools
import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Syntax:
    """A language's spellings. ¦ is a place for a trim mark, and … for contents. The values are the
    conditions `a` and `b`, the word `v` and the list `xs`."""

    conditions: tuple[tuple[str, str], ...]
    otherwise: str
    loop: tuple[str, str]
    # Expressions, comments, and statements that render nothing.
    leaves: tuple[str, ...]
    # Captures and macros. Each § becomes a new number.
    wrappers: tuple[str, ...] = ()
    trim_marks: str = ""


def _conditions(opening, end, *tests):
    return tuple((opening.replace("…", test), end) for test in tests)


_JINJA = {
    "conditions": _conditions("{%¦ if … ¦%}", "{%¦ endif ¦%}", "a", "b", "not a"),
    "otherwise": "{%¦ else ¦%}",
    "loop": ("{%¦ for x in xs ¦%}", "{%¦ endfor ¦%}"),
}
_JINJA_LEAVES = ("{{¦ v ¦}}", "{#¦ note ¦#}", "{%¦ set q = 1 ¦%}")
_SET = "{% set s %}…{% endset %}{{ s|length }}"

SYNTAXES = {
    "jinja": Syntax(
        **_JINJA,
        leaves=_JINJA_LEAVES,
        wrappers=(_SET, "{% macro m§() %}…{% endmacro %}a{{ m§() }}b"),
        trim_marks="-",
    ),
    "twig": Syntax(
        **_JINJA,
        leaves=_JINJA_LEAVES,
        wrappers=(_SET, "{% apply spaceless %}…{% endapply %}"),
        trim_marks="-~",
    ),
    "liquid": Syntax(
        (*_JINJA["conditions"][:2], ("{%¦ unless a ¦%}", "{%¦ endunless ¦%}")),
        _JINJA["otherwise"],
        _JINJA["loop"],
        ("{{¦ v ¦}}", "{%¦ comment %}note{% endcomment ¦%}", "{%¦ assign q = 1 ¦%}"),
        ("{% capture s %}…{% endcapture %}{{ s | size }}",),
        "-",
    ),
    "go": Syntax(
        _conditions("{{¦ if … ¦}}", "{{¦ end ¦}}", "$.a", "$.b", "not $.a"),
        "{{¦ else ¦}}",
        ("{{¦ range $.xs ¦}}", "{{¦ end ¦}}"),
        ("{{¦ $.v ¦}}", "{{/* note */}}", "{{- /* note */ -}}", "{{¦ $q := 1 ¦}}"),
        ('a{{ block "m§" $ }}…{{ end }}b',),
        "-",
    ),
    "handlebars": Syntax(
        (
            *_conditions("{{¦#if …¦}}", "{{¦/if¦}}", "@root.a", "@root.b"),
            ("{{¦#unless @root.a¦}}", "{{¦/unless¦}}"),
        ),
        "{{¦else¦}}",
        ("{{¦#each @root.xs¦}}", "{{¦/each¦}}"),
        ("{{¦@root.v¦}}", "{{¦! note ¦}}", "{{!-- note --}}"),
        ('{{#*inline "m§"}}…{{/inline}}a{{> m§}}b',),
        "~",
    ),
    "erb": Syntax(
        _conditions("<%¦ … ¦%>", "<%¦ end ¦%>", "if a", "if b", "unless a"),
        "<%¦ else ¦%>",
        ("<%¦ xs.each do |x| ¦%>", "<%¦ end ¦%>"),
        ("<%= v ¦%>", "<%# note ¦%>", "<%¦ q = 1 ¦%>"),
        trim_marks="-",
    ),
    "php": Syntax(
        _conditions("<?php if (…): ?>", "<?php endif ?>", "$a", "$b", "!$a"),
        "<?php else: ?>",
        ("<?php foreach ($xs as $x) { ?>", "<?php } ?>"),
        ("<?= $v ?>", "<?php echo $v ?>", "<?php /* note */ ?>", "<?php $q = 1 ?>"),
    ),
    # A directive must not touch a letter or another directive.
    "blade": Syntax(
        _conditions("@if (…)", "@endif ", "$a", "$b", "!$a"),
        "@else\n",
        ("@for ($i§ = 0; $i§ < count($xs); $i§++)", "@endfor\n"),
        ("{{ $v }}", "{!! $v !!}", "{{-- note --}}", "<?php $q = 1 ?>"),
    ),
}

VALUES = [
    {"a": a, "b": b, "xs": xs, "v": "value"}
    for a, b, xs in itertools.product([False, True], [False, True], [[], [1, 2]])
]
_SPACES = ["", "", "", " ", "\n", "\n", "\n   ", " \n\n\n\t"]
_WORDS = ["*word*", "*two\nwords*", "<br>", "<img>", "<!-- note -->"]


def generated(syntax, seed):
    pick, numbers = random.Random(seed), itertools.count()

    def space():
        return pick.choice(_SPACES)

    def spelt(pattern):
        first, *rest = pattern.replace("§", str(next(numbers))).split("¦")
        return first + "".join(pick.choice(["", "", "", *syntax.trim_marks]) + p for p in rest)

    def contents(depth, is_inline):
        parts = (space() + item(depth - 1, is_inline) for _ in range(pick.randint(1, 3)))
        return "".join(parts) + space()

    def item(depth, is_inline):
        def inner(is_inline=is_inline):
            return contents(depth, is_inline)

        If, End = map(spelt, pick.choice(syntax.conditions))
        Else, For, Next = map(spelt, (syntax.otherwise, *syntax.loop))
        choices = [
            lambda: pick.choice(_WORDS),
            lambda: spelt(pick.choice(syntax.leaves)),
            lambda: f"<span>{inner(True)}</span>",
            lambda: f"<textarea>{space()}{If}*a*{space()}{End}</textarea>",
            lambda: f"{If}{inner()}{End}",
            lambda: f"{If}{inner()}{Else}{inner()}{End}",
            lambda: f"{For}{inner()}{Next}",
            lambda: f"{If}<span>{End}{inner(True)}{If}</span>{End}",
            lambda: spelt(pick.choice(syntax.wrappers or ["…"])).replace("…", inner()),
            lambda: f"{If}<q a='1'{Else}<q b='1'{End} c>{inner(True)}</q>",
            lambda: f"<div>{inner()}</div>",
            lambda: f"<p>{inner(True)}</p>",
            lambda: f"<pre>{space()}<b>*a*{space()}{If}<i>b</i>{space()}{End}</b></pre>",
            lambda: f"<div hidden>{inner()}</div>",
            lambda: f"<ul>{space()}{For}{space()}<li>{inner()}{Next}</ul>",
            lambda: f"<table>{For}<tr>{space()}<td>{inner()}</td></tr>{space()}{Next}</table>",
            lambda: f"{If}{space()}<div a>{Else}<div b>{space()}{End}{inner()}</div>",
            lambda: f"{If}<section>{space()}{End}{inner()}{If}</section>{End}",
            lambda: f"<div>{inner()}{If}</div>{space()}<div>{End}{inner()}</div>",
        ]
        return pick.choice(choices[: 2 if depth <= 0 else 10 if is_inline else None])()

    return f"<main>{contents(1 + seed % 4, False)}</main>"
