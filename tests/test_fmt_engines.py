"""Each language's own engine renders generated templates alike before and after `fmt`."""

import functools
import json
import os
import shutil
import subprocess

import jinja2
import pytest

import tagloom
from support import ROOT, unavailable
from template_soup import SYNTAXES, VALUES, generated


def by_jinja(pages, **options):
    templates = map(jinja2.Environment(**options).from_string, pages)
    return [list(map(template.render, VALUES)) for template in templates]


def by_program(line, pages):
    """The programs and their libraries are Debian's: see .ci/run."""
    command = line.split()
    if not shutil.which(command[0]):
        unavailable(f"{command[0]} is not installed")
    result = subprocess.run(
        command,
        input=json.dumps({"pages": pages, "values": VALUES}),
        cwd=ROOT / "tests" / "engines",
        env=os.environ | {"NODE_PATH": "/usr/share/nodejs"},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        if pages == [""]:
            unavailable(f"{line} lacks a library: {result.stderr}")
        by_program(line, [""])
        pytest.fail(result.stderr)
    return json.loads(result.stdout)


ENGINES = {
    "jinja": by_jinja,
    "jinja, trimming": functools.partial(by_jinja, trim_blocks=True),
    "jinja, stripping": functools.partial(by_jinja, trim_blocks=True, lstrip_blocks=True),
    "twig": functools.partial(by_program, "php render.php twig"),
    "php": functools.partial(by_program, "php render.php php"),
    "blade": functools.partial(by_program, "php render.php blade"),
    "liquid": functools.partial(by_program, "ruby render.rb liquid"),
    "erb": functools.partial(by_program, "ruby render.rb erb"),
    "erb, as in Rails": functools.partial(by_program, "ruby render.rb erubi"),
    "handlebars": functools.partial(by_program, "node render.js"),
    "go": functools.partial(by_program, "go run render.go"),
}


def seen(rendering):
    document = tagloom.parse(rendering)
    exact = [element.text for element in document.select("pre, textarea")]
    elements = [(element.tag, element.parent.tag) for element in document.select("html *")]
    return elements, document.readable_text(), exact


def harmed(engine, pages):
    """Each page that renders otherwise once it is formatted, with what it has become."""
    reformat = functools.partial(tagloom.reformat, grammar=engine.partition(",")[0])
    formatted = [reformat(page, mark=len(page) % 5 == 0) for page in pages]
    assert list(map(reformat, formatted)) == formatted
    pairs = [pair for pair in zip(pages, formatted, strict=True) if pair[0] != pair[1]]
    assert len(pairs) > len(pages) * 0.8
    renderings = iter(ENGINES[engine]([page for pair in pairs for page in pair]))
    return [
        pair
        for pair, before, after in zip(pairs, renderings, renderings, strict=False)
        if any(seen(old) != seen(new) for old, new in set(zip(before, after, strict=True)))
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_generated_templates_render_the_same(engine):
    syntax = SYNTAXES[engine.partition(",")[0]]
    assert harmed(engine, [generated(syntax, seed) for seed in range(100)]) == []
