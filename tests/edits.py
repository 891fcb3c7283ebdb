"""One edit of each kind, for an element of a tree or of a stream."""

# What is inserted would join with its neighbours, if it could.
EDITS = {
    "remove": lambda element: element.remove(),
    "unwrap": lambda element: element.unwrap(),
    "mark": lambda element: element.attrs.update(k="<'\"&"),
    "before": lambda element: element.before("<!"),
    "after": lambda element: element.after("a;"),
    "append": lambda element: element.append("&amp"),
    "prepend": lambda element: element.prepend("\n<"),
    "set_content": lambda element: element.set_content("/p>"),
    "replace": lambda element: element.replace("b>"),
}
