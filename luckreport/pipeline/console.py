"""What a run prints."""

import sys


def say(text: str) -> None:
    sys.stderr.write(f"{text}\n")  # in one piece, since jobs run in threads
    sys.stderr.flush()


def describe(error: OSError) -> str:
    return f"{error.filename or 'A file'}: {error.strerror}."
