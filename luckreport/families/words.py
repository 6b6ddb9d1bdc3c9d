"""What a report calls the parts of a family. A scenario may put its own nouns in their place."""

import re
from typing import ClassVar, NamedTuple

# Units that are words, and so have a plural. Any other unit, such as km or mmHg, stays as it is typed.
_COUNTABLE_UNIT = re.compile(
    r"(.*[ -])?(second|minute|hour|day|week|month|quarter|year|decade|shift|cycle|revolution|demand|start"
    r"|run|flight|landing|mile|metre|meter|kilometre|kilometer|litre|liter|gram|tonne|point|degree)s?"
)


class Noun(NamedTuple):
    singular: str
    plural: str

    @classmethod
    def of(cls, word: str, plural: str = "") -> "Noun":
        """Without a `plural`, the word may be either form, and the other follows the regular rules.

        >>> Noun.of("unit of exposure").plural, Noun.of("batteries").singular
        ('units of exposure', 'battery')
        """
        if plural:
            return cls(word, plural)
        head, *tail = re.split(r"( (?:of|on|in|at|to|with|without|per|from) )", word, maxsplit=1)
        is_plural = re.search(r"[^aiosu]s$", head)
        forms = (_singular(head), head) if is_plural else (head, _plural(head))
        return cls(*("".join([form, *tail]) for form in forms))

    @classmethod
    def of_unit(cls, unit: str) -> "Noun":
        return cls.of(unit) if _COUNTABLE_UNIT.fullmatch(unit) and " per " not in unit else cls(unit, unit)

    def after(self, number: str) -> str:
        """Such as "1 trial" or "2 to 10 trials"."""
        return f"{number} {self.singular if number == '1' else self.plural}".strip()


def is_rate(unit: str) -> bool:
    """Whether a unit was given as that of a rate, such as "per year", and not of the exposure."""
    return unit.startswith("per ") or " per " in unit or "/" in unit


def _plural(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if re.search(r"(s|x|z|ch|sh)$", word) else f"{word}s"


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word[:-2] if re.search(r"(ss|x|ch|sh)es$", word) else word[:-1]


class Words:
    """A family may give any of these as plain text."""

    name: ClassVar[str]
    is_variant: ClassVar[bool] = False  # of the family with this name, which chooses it
    estimated_by: ClassVar[str] = "mean"  # the summary of a posterior that a report leads with
    aliases: ClassVar[tuple[str, ...]] = ()
    y_unit_power: ClassVar[int] = 1
    y_is_readable: ClassVar[bool] = True  # if not, as with hours to some power, reports give best guesses
    total_words: ClassVar[str] = "total of the statistic"  # τ, where a sample is censored
    canonical: ClassVar[tuple[str, str, str]]  # the statistic, ψ and b(ψ)

    observation = Noun.of("observation")
    event = Noun.of("event")
    unit = Noun("", "")

    @property
    def model(self) -> str:
        return f"independent {self.name} {self.observation.plural}"

    @property
    def size_noun(self) -> Noun:
        """What n counts."""
        return self.observation

    @property
    def n_words(self) -> str:
        return self.size_noun.plural

    @property
    def y_words(self) -> str:
        return "mean"

    @property
    def next_words(self) -> str:
        return f"the next {self.observation.singular}"


class LifetimeWords(Words):
    """For times to an event. Only those that end in it add to n."""

    event = Noun.of("failure")

    @property
    def size_noun(self) -> Noun:
        return self.event

    @property
    def next_words(self) -> str:
        if self.observation == Words.observation:
            return f"the next time to {self.event.singular}"
        return f"the next {self.observation.singular}'s time to {self.event.singular}"
