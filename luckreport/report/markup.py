"""Elements of HTML. Any text that is not `Markup` is escaped, so a user's words can never be tags."""

from html import escape


class Markup(str):
    """Finished HTML."""


def _escaped(part: str) -> str:
    return part if isinstance(part, Markup) else escape(part)


def together(*parts: str) -> Markup:
    return Markup("".join(map(_escaped, parts)))


def lines(*parts: str) -> Markup:
    """Each on a line of its own, without the empty ones."""
    return Markup("\n".join(["", *map(_escaped, filter(None, parts)), ""]))


def opening(name: str, /, **attributes: str | int | None) -> Markup:
    """An attribute of None is left out. `class_` is written as class, and `aria_label` as aria-label.

    >>> opening("a", class_="x", aria_label="<b>", href=None)
    '<a class="x" aria-label="&lt;b&gt;">'
    """
    written = name
    for key, value in attributes.items():
        if value is not None:
            text = _escaped(value) if isinstance(value, str) else value
            written += f' {key.rstrip("_").replace("_", "-")}="{text}"'
    return Markup(f"<{written}>")


def tag(name: str, /, *content: str, **attributes: str | int | None) -> Markup:
    start = opening(name, **attributes) if attributes else f"<{name}>"
    return Markup("".join([start, *map(_escaped, content), f"</{name}>"]))
