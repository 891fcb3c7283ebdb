"""What each target is built from, and the inputs that it starts with."""

import functools
import random

import native
from fuzz.programs import write_programs
from fuzz.xpath_programs import write_xpath_programs
from grammar_as_c import write_grammars
from soup import ATTRIBUTES, ODDITIES, soup
from support import ROOT, SAMPLE
from tagloom._vocabulary import KNOWN_NAMES

WORK = ROOT / "build" / "fuzz"
FINDINGS = ROOT / "fuzz" / "findings"

TARGETS = tuple(
    path.stem for path in sorted(ROOT.glob("fuzz/*.c")) if "\nvoid run_target(" in path.read_text()
)
SHARED = ("harness", "builders", "audit", "tree")

# What tag soup is too short for, or seldom holds.
RARITIES = [
    "\ufeff<meta charset=x><meta content='a; charset=utf-8' http-equiv=content-type>é",
    "<p " + " ".join(f"a{n % 30}=&lt;{n}" for n in range(40)) + ">",
    "".join(f"<x-{n}><b id={n}>" for n in range(40)) + "<p>x</b></x-3>y",
    "<select><button><selectedcontent></button><option><b>a&amp;<i>b</b>c<option selected>d",
    "<b><div><select><option>a</option><selectedcontent>b<option selected>c</select></b>",
    "<p>a<b>c</b><img>d<div>e<br><p>f<hr>g</div><a href=h>i<img alt=j></a>k<input>l" * 2,
    "<html a=1><body b=2>x<html C=3 a=4><body d='5'><table> a<tr>b</table>",
    "<head><noscript><img id=1>a</noscript> <title></title><body><p><noscript><div></noscript></p>",
    "<head><img><p id=a>x<body class=a>y",
    "<base href=/a/><a href=b>c<img alt=d srcset='e 1x, f 2x'></a><style>@import 'g'</style>",
    "<style>@import 'a';@namespace b url(c);p{d:u\\72l(e\\)),image-set('f' 1x)/*g*/!important}",
    "a<p style='display:flex;white-space:pre-line'>b\n<i style=display:contents>c</i><br>d</p>"
    "<b style='visibility:hidden!important;float:left'>e<u style=visibility:visible>f</u></b>"
    "<img align=left><dialog open>g</dialog><object data=h>i</object><button> j </button>",
    "<svg><switch><text display=none>a</text><text visibility=hidden>b</switch><title>c</svg>"
    "<math><mphantom>d</mphantom><semantics>e<annotation>f</math><table><td hidden><td>g<tr><td>",
    "<meta charset=gbk>\x8f¡¡ ©<p title=中文>𠀀0Ā1 “a”",
]


@functools.cache
def write_tables():
    """Writes as C what Python compiles for the core."""
    WORK.mkdir(parents=True, exist_ok=True)
    write_grammars(WORK / "grammars.c")
    write_programs(WORK / "programs.c")
    write_xpath_programs(WORK / "xpath_programs.c")


def build(name, *extra_sources, **options):
    """The command that runs a target. It takes the options of `native.build`."""
    write_tables()
    return native.build(
        f"fuzz/{name}.c",
        *(f"fuzz/{part}.c" for part in SHARED),
        "build/fuzz/grammars.c",
        "build/fuzz/programs.c",
        *["build/fuzz/xpath_programs.c"] * (name == "xpath"),
        *extra_sources,
        without=("core/base/memory.c",),
        **options,
    )


def write_seeds(folder, count):
    """Writes inputs, each behind the settings of harness.h, and returns their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    pages = [SAMPLE.read_text("utf-8"), *RARITIES] * 4 + [soup(seed) for seed in range(count)]
    paths = [folder / f"seed-{number}" for number in range(len(pages))]
    for number, (path, page) in enumerate(zip(paths, pages, strict=True)):
        settings = bytearray(random.Random(number).randbytes(8))
        settings[2] *= number % 4 == 3  # Most are whole documents.
        path.write_bytes(settings + page.encode())
    return paths


def write_dictionary(path):
    tags = [f"<{slash}{name}>" for name in KNOWN_NAMES[1:] for slash in ("", "/")]
    escaped = (
        "".join(f"\\x{byte:02x}" for byte in word.encode()) for word in tags + ATTRIBUTES + ODDITIES
    )
    path.write_text("".join(f'"{word}"\n' for word in escaped))
    return path


def findings(name):
    """The inputs that once made a target fail."""
    return sorted(FINDINGS.glob(f"{name}-*"))
