"""What the HTML standard adds to selectors, under "Matching HTML elements using selectors"."""

# Their values match in any letter case, on HTML elements.
CASELESS_ATTRIBUTES = frozenset(
    """accept accept-charset align alink axis bgcolor charset checked clear codetype color compact
    declare defer dir direction disabled enctype face frame hreflang http-equiv lang language link
    media method multiple nohref noresize noshade nowrap readonly rel rev rules scope scrolling
    selected shape target text type valign valuetype vlink""".split()  # noqa: SIM905
)


def _input_of_type(types: str) -> str:
    return "input:is(" + ", ".join(f"[type={name}]" for name in types.split()) + ")"


_ALWAYS_FILLED = "hidden range color submit image reset button"
_NOT_TYPED_IN = f"{_ALWAYS_FILLED} checkbox radio file"
_NO_PLACEHOLDER = f"{_NOT_TYPED_IN} date month week time datetime-local"
_EDITABLE = (
    ":is([contenteditable=''], [contenteditable=true i], [contenteditable=plaintext-only i])"
)
_SWITCHED_OFF = """:is(
    [disabled], :-inherit(fieldset[disabled] > :not(legend:first-of-type), :not(*))
)"""
_LINK = ":is(a, area):-html[href], a:-svg[*|href]"

# Pseudo-classes that other selectors define. Those that start with "-" are known only here:
# :-html and :-svg test the namespace, and :-inherit(A, B) holds if, going up from the element
# itself, A matches no later than B.
DEFINITIONS = {
    "first-child": ":not(* + *)",
    "last-child": ":not(:has(+ *))",
    "only-child": ":first-child:last-child",
    "link": _LINK,
    "any-link": _LINK,
    "checked": f":is({_input_of_type('checkbox radio')}[checked], option[selected]):-html",
    "disabled": f""":is(
        :is(button, input, select, textarea, fieldset){_SWITCHED_OFF},
        :is(optgroup, option):is([disabled], select{_SWITCHED_OFF} *),
        optgroup[disabled] > option
    ):-html""",
    "enabled": """:is(button, input, select, textarea, fieldset, optgroup, option):-html:not(
        :disabled)""",
    "required": f""":is(input, select, textarea):-html[required]:not(
        {_input_of_type(_ALWAYS_FILLED)})""",
    "optional": ":is(button, input, select, textarea):-html:not(:required)",
    "read-write": f""":-html:is(
        :is(input, textarea):not([readonly], :disabled, {_input_of_type(_NOT_TYPED_IN)}),
        :not(input, textarea):-inherit(
            {_EDITABLE}:-html, :is([contenteditable=false i], :not(:-html))
        )
    )""",
    "read-only": ":-html:not(:read-write)",
    "placeholder-shown": f""":is(
        input:not({_input_of_type(_NO_PLACEHOLDER)}):is(:not([value]), [value='']),
        textarea:empty
    ):-html[placeholder]""",
    "open": ":is(details, dialog):-html[open]",
}

_RIGHT_TO_LEFT = ":-inherit([dir=rtl]:-html, :is([dir=ltr], [dir=auto], bdi):-html)"
DIRECTIONS = {"rtl": _RIGHT_TO_LEFT, "ltr": f":not({_RIGHT_TO_LEFT})"}

# These need a reader or a script, so nothing in a static page matches.
STATES = frozenset(
    """active autofill buffering current focus focus-visible focus-within fullscreen future host
    hover modal muted past paused picture-in-picture playing popover-open seeking stalled target
    target-within user-invalid user-valid visited volume-locked""".split()  # noqa: SIM905
)
