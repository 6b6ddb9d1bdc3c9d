"""A description in Markdown, as blocks. Raw HTML stays text, and only web and mail links are kept."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from luckreport.report.blocks import Block, Bullets, Code, Paragraph, Run, Table

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode


def from_markdown(text: str) -> list[Block]:
    if not text:
        return []
    from markdown_it import MarkdownIt  # slow to import, and many scenarios have no description
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return list(_blocks(SyntaxTreeNode(parser.parse(text))))


def _blocks(parent: "SyntaxTreeNode") -> Iterator[Block]:
    for node in parent.children:
        if node.type in ("paragraph", "heading"):
            yield Paragraph(_runs(node, Run("", bold=node.type == "heading")))
        elif _is_list(node):
            yield _list(node)
        elif node.type in ("fence", "code_block"):
            yield Code(node.content.rstrip("\n"))
        elif node.type == "table":
            rows = (row for part in node.children for row in part.children)
            header, *body = [
                ["".join(run.text for run in _runs(cell, Run(""))) for cell in row.children] for row in rows
            ]
            yield Table([], header, body, len(header))
        else:
            yield from _blocks(node)


def _is_list(node: "SyntaxTreeNode") -> bool:
    return node.type.endswith("_list")


def _list(node: "SyntaxTreeNode") -> Bullets:
    made = Bullets([], int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None)
    for place, item in enumerate(node.children):
        made.nested[place] = [_list(inner) for inner in item.children if _is_list(inner)]
        item.children = [inner for inner in item.children if not _is_list(inner)]
        made.items.append(_runs(item, Run("")))
    return made


def _runs(parent: "SyntaxTreeNode", look: Run) -> list[Run]:
    collected = []
    for node in parent.children:
        if node.type.endswith("break") or (node.block and node.previous_sibling):
            collected.append(look._replace(text=" "))
        link = str(node.attrs.get("href", ""))
        inner = look._replace(
            bold=look.bold or node.type == "strong",
            italic=look.italic or node.type == "em",
            link=link if link.lower().startswith(("https://", "http://", "mailto:")) else look.link,
        )
        if node.children:
            collected += _runs(node, inner)
        elif node.token and node.content:
            collected.append(
                inner._replace(text=node.content, code=node.type in ("code_inline", "fence", "code_block"))
            )
    return collected
