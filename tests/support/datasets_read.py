"""What reading a dataset gave: its totals, or a refusal."""

import pytest

from luckreport import LuckError


def totals(data):
    return data.pooled.n.item(), data.pooled.tau.item()


def refused(words, run, *arguments):
    with pytest.raises(LuckError) as refusal:
        run(*arguments)
    assert [word for word in words.split("|") if word not in str(refusal.value)] == []
