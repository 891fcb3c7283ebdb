"""Seeded selectors, and small documents in which they find something."""

import random

NAMES = ["div", "p", "span", "b", "li", "ul", "a", "x-y"]
CONTROLS = [
    *("<fieldset disabled>", "<fieldset>", "</fieldset>", "<legend>", "</legend>", "<button>"),
    *("<input>", "<input disabled>", "<input type=CHECKBOX checked>", "<input required>"),
    *("<input placeholder=a>", "<input type=range required>", "<input readonly value=1>"),
    *("<textarea placeholder=a></textarea>", "<details open>", "<a href>", "<link href=x>"),
    "<select multiple><optgroup disabled><option>a</optgroup><option selected></select>",
    "<select multiple disabled><optgroup><option>a</select>",
    "<svg><a xlink:href=x viewBox=1 type=A /><foreignObject lang=de><p></p></foreignObject></svg>",
    "<template><p class=a><b></b></p></template>",
    "<table><tr><td>x<td class=a></table>",
]
ATTRIBUTES = [
    *(" class=a", " class='a b'", " class=A", " class='\tb\n'", " id=i", " id=I", " type=Text"),
    *(" title=en-GB", " title='x &amp; y'", " title=''", " title=é", " lang=en", " lang=de-CH"),
    *(" dir=rtl", " dir=LTR", " contenteditable", " contenteditable=false"),
]
SIMPLE = [
    *(".a", ".b", ".A", "#i", "[title]", "[title='']", "[title|=en]", "[title^=EN i]", ".\\61 "),
    *("[title$=y]", "[title*='&']", "[title~=x]", "[title*='']", "[type=text]", "[TITLE=é]"),
    *("[viewBox]", "[*|href]", "[type=a]", ":root", ":first-child", ":first-of-type"),
    *(":lang(en)", ":lang(de)", ":lang(de-ch)", ":dir(rtl)", ":link", ":any-link", ":hover"),
    *(":checked", ":disabled", ":enabled", ":required", ":optional", ":read-write", ":read-only"),
    ":open",
]
FUTURE = [":empty", ":last-child", ":only-child", ":last-of-type", ":only-of-type"]
FORMULAS = ["1", "2", "odd", "even", "n+2", "-n+2", "3n-1", "0n+0", "-2n+5"]


def document(seed):
    rng = random.Random(seed)
    parts = [rng.choice(("", "<!doctype html>"))]
    for _ in range(rng.randint(10, 60)):
        kind, name = rng.random(), rng.choice(NAMES)
        if kind < 0.45:
            parts.append(f"<{name}{''.join(rng.choices(ATTRIBUTES, k=rng.randint(0, 2)))}>")
            parts.append(rng.choice(("", "", f"</{name}>")))
        elif kind < 0.75:
            parts.append(f"</{name}>")
        else:
            parts.append(rng.choice(CONTROLS if kind < 0.9 else ["x", " ", "<!--c-->"]))
    return "".join(parts)


def selector(seed, streams=False):
    rng = random.Random(seed)

    def compound(depth, has):
        text = rng.choice([*NAMES, "DIV", "foreignObject"]) if rng.random() < 0.35 else ""
        for _ in range(rng.choice((0, 1, 1, 1, 2))):
            text += subclass(depth, has)
        return text or "*"

    def subclass(depth, has):
        kind = rng.random()
        last = "" if streams else rng.choice(("", "last-"))
        if kind < 0.5 or depth == 0:
            return rng.choice(SIMPLE if streams or rng.random() < 0.8 else FUTURE)
        if kind < 0.65:
            return f":nth-{last}{rng.choice(('child', 'of-type'))}({rng.choice(FORMULAS)})"
        if kind < 0.72:
            return f":nth-{last}child({rng.choice(FORMULAS)} of {listed(depth - 1, has)})"
        if kind < 0.85 and has:
            return f":has({rng.choice(('', '> ', '+ ', '~ '))}{listed(depth - 1, False)})"
        return f":{rng.choice(('is', 'where', 'not', 'not'))}({listed(depth - 1, has)})"

    def chain(depth, has):
        text = compound(depth, has)
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            text += rng.choice((" ", " ", ">", " + ", "~")) + compound(depth, has)
        return text

    def listed(depth, has):
        return ", ".join(chain(depth, has) for _ in range(rng.choice((1, 1, 2))))

    return listed(2, not streams)
