def sign(rewriter, name):
    rewriter.on("h1", lambda heading: heading.append(f" by {name}"))


def rename(tokens, old, new):
    for token in tokens:
        if token.tag and token.name == old:
            token.tag.name = new
        yield token
