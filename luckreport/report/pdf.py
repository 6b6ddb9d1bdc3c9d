"""A document as a PDF, typeset by Typst."""

import re
import warnings
from functools import cache
from typing import Any, Literal

import typst
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from luckreport.figures.font import FONT_FILE, foreign, in_no_font
from luckreport.report.blocks import Bullets, Document, Run


def _literal(value: Any) -> str:
    """Every value reaches Typst as a literal, so users' text can never be markup or code."""
    if isinstance(value, Bullets):
        items = [(item, value.nested.get(place, [])) for place, item in enumerate(value.items)]
        value = (False if value.start is None else value.start, items)
    if isinstance(value, Run):
        value = (_breakable(value.text), *value[1:])
    if isinstance(value, list | tuple):
        return f"({''.join(f'{_literal(item)},' for item in value)})"
    if isinstance(value, bool | int):
        return str(value).lower()
    text = value.decode() if isinstance(value, bytes) else str(value)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "") + '"'


def _breakable(text: str, longest: int = 22) -> str:
    """Lets a very long word break, so that it cannot run off the page."""
    return re.sub(rf"\S{{{longest},}}", lambda word: "\u200b".join(re.findall(".{1,6}", word[0])), text)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("luckreport.report"),
        finalize=_literal,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        comment_start_string="{##",
    )
    environment.filters |= {"breakable": _breakable}
    return environment.get_template("document.typ.j2")


@cache
def _fonts(system: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=system, font_paths=[str(FONT_FILE.parent)])


def _compile(source: str, kind: Literal["pdf", "png"], ppi: int = 300) -> bytes:
    # The system's fonts differ between machines, so they are used only for glyphs that the bundled ones lack.
    rare = foreign(source)
    if rare and (missing := "".join(sorted(in_no_font(rare)))):
        advice = "Install one, such as Noto, and run snakemake --forcerun scenario_report."
        warnings.warn(f"No font here has {missing[:20]}, so the PDF shows boxes. {advice}", stacklevel=1)
    result = typst.compile(source.encode(), font_paths=_fonts(bool(rare)), format=kind, ppi=ppi)
    assert isinstance(result, bytes)
    return result


def write(document: Document) -> bytes:
    return _compile(_template().render(document=document), "pdf")


def convert_figure(svg: bytes, kind: Literal["pdf", "png"], ppi: int = 300) -> bytes:
    page = "#set document(date: none)\n#set page(width: auto, height: auto, margin: 4pt)"
    return _compile(f'{page}\n#image(bytes({_literal(svg)}), format: "svg")', kind, ppi)
