"""A document in each format. A writer is imported only if it is used, since each brings its own library."""

from importlib import import_module

from luckreport.report.blocks import Document

_WRITERS = {"html": "html", "pdf": "pdf", "docx": "word"}


def render(document: Document, kind: str) -> bytes:
    content: bytes = import_module(f"luckreport.report.{_WRITERS[kind]}").write(document)
    return content
