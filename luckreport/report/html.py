"""A document as one HTML file that needs no network, and is complete without its scripts."""

import base64
import gzip
import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from luckreport.limits import EMBEDDED_CSV
from luckreport.report.blocks import Block, Document, Inline, Section, plain

_COMPRESS_ABOVE = 150_000


class Download(NamedTuple):
    name: str
    address: str
    is_embedded: bool  # the address holds the file itself


def _data(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _image(svg: bytes) -> str:
    """As an image of its own, since inlined figures would share their ids."""
    return _data(svg, "image/svg+xml")


def _download(name: str, content: bytes) -> Download:
    is_table = name.endswith(".csv")
    if len(content) <= _COMPRESS_ABOVE:
        return Download(
            name, _data(content, "text/csv;charset=utf-8" if is_table else "application/yaml"), True
        )
    if len(content) <= EMBEDDED_CSV or not is_table:
        return Download(f"{name}.gz", _data(gzip.compress(content, 1, mtime=0), "application/gzip"), True)
    return Download(name, f"tables/{quote(name)}", False)


def _has_long_word(text: Inline) -> bool:
    """Only such a cell may break inside a word."""
    return any(len(word) > 20 for word in plain(text).split(" "))


def _sections(blocks: Sequence[Block]) -> Iterator[Section]:
    return (block for block in blocks if isinstance(block, Section))


@cache
def _script() -> tuple[str, str]:
    """With its hash, by which the page allows it and no other script."""
    folder = files(__package__) / "templates"
    script = "".join((folder / name).read_text("utf-8") for name in ("page.js", "explorer.js"))
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _template() -> Template:
    loader = PackageLoader("luckreport.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"image": _image, "sections": _sections}
    environment.tests |= {"long": _has_long_word}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template("page.html.j2")


def write(document: Document) -> bytes:
    script, script_hash = _script()
    downloads = {name: _download(name, content) for name, content in document.files.items()}
    return (
        _template()
        .render(document=document, downloads=downloads, script=script, script_hash=script_hash)
        .encode()
    )
