"""One look per prior. The colours suit colour-blind readers and have a contrast of 3:1 or more on white.

None is red, which is kept for what should alarm.
"""

from typing import NamedTuple


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"


INK, GREY, FAINT = "#1b1f24", "#59626c", "#e3e6ea"
HIGHLIGHT = "#f0d442"  # behind the values that a claim is about; no prior has it
_STYLES = (
    Style("#0072b2"),
    Style("#b07400", (4, 1.6), "s"),
    Style("#00805f", (1.2, 1.3), "^"),
    Style("#b0508f", (5, 1.4, 1.2, 1.4), "D"),
    Style("#332288", (8, 2), "v"),
    Style("#6b7a00", (2.4, 2.4), "P"),
    Style("#555555", (5, 1.3, 1.2, 1.3, 1.2, 1.3), "X"),
    Style("#2a93a8", (1.2, 3), "*"),
)


def style_of(index: int) -> Style:
    return _STYLES[index % len(_STYLES)]
