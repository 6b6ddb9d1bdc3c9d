"""A document as one HTML file that needs no network and no script."""

import base64
import gzip
import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from luckreport.report.blocks import Document, Downloads

_COMPRESS_ABOVE = 150_000
_EMBED_UP_TO = 6_000_000  # of CSV, per table


def _data(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _image(svg: bytes) -> str:
    """As an image of its own, since inlined figures would share their ids."""
    return _data(re.sub(rb">\s+<", b"><", svg[svg.index(b"<svg") :]), "image/svg+xml")


def _links(block: Downloads) -> Iterator[tuple[str, str, bool]]:
    """Each file's name, its address, and whether that holds the file itself."""
    for name, content in block.files.items():
        if len(content) <= _COMPRESS_ABOVE:
            yield (
                name,
                _data(content, "text/csv;charset=utf-8" if name.endswith(".csv") else "application/yaml"),
                True,
            )
        elif len(content) <= _EMBED_UP_TO or not name.endswith(".csv"):
            yield f"{name}.gz", _data(gzip.compress(content, 1, mtime=0), "application/gzip"), True
        else:
            yield name, f"tables/{quote(name)}", False


@cache
def _template() -> Template:
    loader = PackageLoader("luckreport.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"image": _image, "links": _links}
    return environment.get_template("page.html.j2")


def to_html(document: Document) -> str:
    return _template().render(document=document)
