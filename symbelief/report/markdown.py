"""Blocks as Markdown with dollar mathematics, as GitHub and Jupyter read it."""

import re
from collections.abc import Sequence

from symbelief.notation import boxes
from symbelief.notation.boxes import Box
from symbelief.notation.escape import printable
from symbelief.notation.layout import Block, Grid, Sentence

# Some Markdown readers drop a backslash before punctuation, even between dollars.
_SPELT_OUT = {r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\,": r"\thinspace "}


def prose(text: str) -> str:
    """Text in which nothing is read as markup."""
    escaped = re.sub(r"[\\`*_\[\]<>#|$&~]|^[-+=]", r"\\\g<0>", re.sub(" +", " ", printable(text)))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # or it would start a list


def write(blocks: Sequence[Block], width: float) -> str:
    return "\n\n".join(_block(block, width).strip() for block in blocks)


def _block(block: Block, width: float) -> str:
    if isinstance(block, Sentence):
        return "### " * (block.role == "heading") + "".join(_in_sentence(piece, width) for piece in block.pieces(width))
    if isinstance(block, Grid):
        header, *body = ([_inline(box).replace("|", r"\vert{}") for box in row] for row in block.rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
    return f"$$\n{boxes.stack(boxes.broken(block, width))}\n$$"


def _in_sentence(piece: str | Box | list[Box], width: float) -> str:
    if isinstance(piece, str):
        return prose(piece)
    return f"\n\n{_block(piece[0], width)}\n\n" if isinstance(piece, list) else _inline(piece)


def _inline(box: Box) -> str:
    tex = re.sub(r"\\.", lambda match: _SPELT_OUT.get(match[0], match[0]), box.tex)
    return "$" + tex.replace("\n", " ").strip() + "$" if box.plain else ""
