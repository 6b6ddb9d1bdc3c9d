"""Bytes to text, for scenario and data files alike."""

from charset_normalizer import CharsetMatch, from_bytes


def decode(content: bytes) -> CharsetMatch | None:
    """UTF-8, UTF-16 or Windows-1252; None if it is none of them."""
    # Numbers and symbols score as poor prose, which can make valid UTF-8 lose. These options stop that.
    return from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
    ).best()
