"""Reads a column of outcomes as yes and no: flags, event words, or the labels that the scenario names.

"Yes" answers the role: a failure in `failed`, none in `censored`, and the counted outcome in `values`.
"""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

import numpy as np

from luckreport.datafiles import FLAGS, MISSING
from luckreport.datasets.sources import Source
from luckreport.datasets.spec import DatasetSpec
from luckreport.datasets.tallies import tally_roles
from luckreport.errors import InputError, suggest
from luckreport.families import BaseFamily
from luckreport.families.rows import RowError, require
from luckreport.fields import shown
from luckreport.numerics.arrays import Array, array

Answers = dict[str, float]  # by label: 1 for yes and 0 for no

_SEVERAL = 3  # fewer blanks in a group are just gaps
_FAILURE_WORDS = {"f", "fail", "failed", "failure"}
_CENSORING_WORDS = {"s", "c", "censored", "suspended", "suspension"}
# The names of columns in which 1 means the opposite of what a role takes it for.
_OPPOSITE_NAMES = {
    "failed": re.compile(r"(?!.*(?:un|non|not)[\W_]*cens).*(?:cnsr|censor|(?<![a-z])cens(?![a-z])|suspen).*"),
    "censored": re.compile(r"(?:(?:is|has)[\W_]*)?(?:fail(?:ed|ure)?|event|dead|death|died|relapsed?)\W*"),
}


def outcome_role(spec: DatasetSpec, family: BaseFamily) -> str | None:
    """The role that holds outcomes. Refuses the keys about outcomes that do not apply."""
    roles = ["failed", "censored", *(["values"] if family.value_kind == "number_or_flag" else [])]
    role = next((role for role in roles if getattr(spec, role) is not None), None)
    if spec.success and role != "values":
        advice = "Name the labels of a failure with failure instead." if role else "Remove it here."
        raise InputError(f"success names labels in the values of a binomial dataset. {advice}", "success")
    if spec.success and spec.failure:
        raise InputError("Give success or failure, whichever is counted.", "failure")
    for key in ("failure",) if tally_roles(spec, family) else ("failure", "blank"):
        if getattr(spec, key) and role is None:
            raise InputError(f"{key} is about failed, censored or a binomial's values. Add one of them.", key)
    if role == "censored" and spec.failure and spec.blank in ("yes", "no"):
        raise InputError(
            f"blank: {spec.blank} could be about censored or about failure. Give this column as failed, "
            "where blank: no means no failure.",
            "blank",
        )
    return role


def read_outcomes(source: Source, spec: DatasetSpec, role: str) -> None:
    """Adds the role's numbers to the source: 1 for yes, 0 for no, and missing where it is unknown."""
    table, named = source.table, spec.success or spec.failure or []
    labels, unknown = table.labels[role], MISSING - set(named)
    held = [label for label in labels.names if label not in unknown]
    column = [*held, *sorted(table.left_out.get(role, set()) - unknown - set(held))]
    if named:
        answers = _by_name(spec, role, column)
        source.readings.append(_reading(spec, held, column))
    else:
        answers = _by_meaning(source, role, held, column)
    outcomes = array([answers.get(label, np.nan) for label in labels.names])[labels.codes]
    others_missing = np.zeros(len(outcomes), bool)
    for other in table.missing.keys() - {role}:
        others_missing |= table.missing[other]
    blank = labels.among({""} & unknown) & ~others_missing
    if spec.blank != "skip":
        _check_lone_column(source, spec, role, outcomes)
    if spec.blank is None:
        _check_blanks(source, spec, role, outcomes, blank, answers)
    elif spec.blank != "skip" and blank.any():
        outcomes[blank] = FLAGS[spec.blank]
        source.readings.append(f"{blank.sum():,} blank read as {spec.blank}")
    table.numbers[role], table.missing[role] = outcomes, np.isnan(outcomes)


def _named(spec: DatasetSpec) -> tuple[str, list[str]]:
    """The outcome whose labels the scenario names, and those labels."""
    return ("success", spec.success) if spec.success else ("failure", spec.failure or [])


def _spelling(label: str) -> str:
    """One spelling for labels that say the same: Won and won, 2 and 2.0, yes and 1."""
    word = " ".join(label.casefold().split())
    if word in FLAGS:
        return f"{FLAGS[word]:.0f}"
    if re.fullmatch(r"[-+]?\d+(?:[.,]0*)?(?:e\+?0+)?", word):
        return f"{float(word.replace(',', '.')):.0f}"
    return word


def _listed(labels: Iterable[str], word: str = "or") -> str:
    *first, last = names = [shown(label) for label in labels]
    if len(names) > 10:
        return f"{', '.join(names[:8])} {word} {len(names) - 8:,} others"
    return f"{', '.join(first)} {word} {last}" if first else last


def _by_meaning(source: Source, role: str, held: list[str], column: list[str]) -> Answers:
    """Flags answer the role. Event words say what they mean, whichever role names them."""
    name, words = source.columns.get(role, ""), {_spelling(label) for label in column}
    meanings = {"0": 0.0, "1": 1.0}
    if role != "values":
        meanings |= dict.fromkeys(_FAILURE_WORDS, float(role == "failed"))
        meanings |= dict.fromkeys(_CENSORING_WORDS, float(role == "censored"))
        if "t" in words or (role == "failed" and words.isdisjoint(_CENSORING_WORDS)):
            del meanings["f"]  # it may be false
    if role == "censored" and "cnsr" in name.casefold():  # ADaM numbers the reasons for censoring
        meanings |= {word: 1.0 for word in words if word.isdigit() and word != "0"}
    elif "2" in words and "0" not in words:  # beside 2, the code 1 is often no event
        del meanings["1"]
    if role != "values" and _OPPOSITE_NAMES[role].fullmatch(name.casefold()) and words & {"0", "1"}:
        other, code = ("censored", 1) if role == "failed" else ("failed", 0)
        raise InputError(
            f"{source.table.source}: the column '{name}' is given as {role}, but its name says the opposite. "
            f"Write {other}: {name}. If {code} does mark a failure, add failure: {code} instead.",
            role,
        )
    if strange := [label for label in held if _spelling(label) not in meanings]:
        label = next((label for label in strange if _spelling(label) != "1"), strange[0])
        first = int(source.table.labels[role].among({label}).argmax())
        raise RowError(_ask_for_labels(source, role, column), role, first)
    return {label: meanings[_spelling(label)] for label in column if _spelling(label) in meanings}


def _ask_for_labels(source: Source, role: str, column: list[str]) -> str:
    key = "success" if role == "values" else "failure"
    if len(column) <= 2:
        lines = " or ".join(f"{key}: {shown(label)}" for label in column)
    else:
        lines = f"{key}: and one or a list of {_listed(column, 'and')}"
    advice = f"the column is not all flags (0/1, yes/no, true/false). Say what marks a {key}: add {lines}"
    if role == "values":
        advice += ". To count failures, write failure in place of success"
        if all(label.isdigit() for label in column):
            advice += ". For counts, use successes and trials"
    if not source.columns and len(column) == 1:
        advice += ". If it is a column name, add file"
    return advice


def _is_misspelt(word: str, other: str) -> bool:
    """Not so Grade 3 beside Grade 4, or responder beside non-responder."""
    letters = [re.sub(r"^(?:no[nt]?|un|in)[\W_]*|\d", "", text) for text in (word, other)]
    alike = sorted(word) == sorted(other) or SequenceMatcher(None, word[:100], other[:100]).ratio() >= 0.75
    return alike and letters[0] != letters[1]


def _by_name(spec: DatasetSpec, role: str, column: list[str]) -> Answers:
    """A named label may be absent, as in data without events, unless the other labels suggest a slip."""
    key, named = _named(spec)
    wanted, words = {_spelling(label) for label in named}, {_spelling(label) for label in column}
    others = words - wanted
    none_held = wanted.isdisjoint(words)
    doubtful = none_held and (len(others) > 1 or (key == "failure" and bool(others & _FAILURE_WORDS)))
    for label in (label for label in named if _spelling(label) not in words):
        if doubtful or any(_is_misspelt(_spelling(label), other) for other in sorted(others)[:1000]):
            if not none_held:
                remedy = "take it off the list"
            elif role == "values":
                remedy = f"give {'successes' if spec.success else 'failures'}: 0 and trials instead"
            else:
                remedy = "give the rows without a failure the one label Censored"
            raise InputError(
                f"No value is '{label}'. {suggest(label, column)} If it never occurred, {remedy}.", key
            )
    return {label: float((_spelling(label) in wanted) != (role == "censored")) for label in column}


def _reading(spec: DatasetSpec, held: Collection[str], column: Collection[str]) -> str:
    """Which labels counted, so that a reader sees a stray or absent one."""
    key, named = _named(spec)
    wanted, words = {_spelling(label) for label in named}, {_spelling(label) for label in column}
    text = f"a {key} is {_listed(named)}"
    if others := [label for label in held if _spelling(label) not in wanted]:
        text += f", and not {_listed(others)}"
    if absent := [label for label in named if _spelling(label) not in words]:
        text += f"; no row holds {_listed(absent)}"
    return text


def _check_lone_column(source: Source, spec: DatasetSpec, role: str, outcomes: Array) -> None:
    table = source.table
    one_outcome = not ((outcomes == 0).any() and (outcomes == 1).any())
    if table.one_column and table.skipped["blank row"] and (spec.blank or one_outcome):
        raise InputError(
            f"{table.source} has a single column, so its blank outcomes cannot be told from blank rows. "
            "Fill them in, or add a column that names each row and blank: no. "
            "If they are no observations, add blank: skip.",
            role,
        )


def _where_blanks_prevail(source: Source, outcomes: Array, blank: Array) -> Array:
    """The blanks of each group, or of the whole column, that has more of them than written outcomes.

    A row counts as often as its `count` says.
    """
    by = source.table.labels.get("by")
    group = by.codes if by else np.zeros(len(blank), int)
    units = np.nan_to_num(source.table.numbers.get("count", 1.0))
    blanks, written = np.bincount(group, units * blank), np.bincount(group, units * ~np.isnan(outcomes))
    prevail = (blanks > written) & (blanks >= _SEVERAL)
    return np.asarray(blank & prevail[group])


def _check_blanks(
    source: Source, spec: DatasetSpec, role: str, outcomes: Array, blank: Array, answers: Answers
) -> None:
    """Refuse blanks that may be how the file writes one of the two outcomes."""
    labels = source.table.labels[role]
    yes, no = int((outcomes == 1).sum()), int((outcomes == 0).sum())
    if yes and no:
        # A column of failure modes has other labels too, and still leaves its survivors blank.
        says_no = any(word in _CENSORING_WORDS or word.isdigit() for word in map(_spelling, answers))
        doubtful = bool(spec.failure) and not says_no and blank.sum() > (yes if role == "censored" else no)
        answer = "no"
    else:
        # Where rows that are left out have the other outcome, a few blanks are just gaps.
        doubtful = len(set(answers.values())) < 2 or blank.sum() >= yes + no
        answer = "yes" if no or set(answers.values()) == {0.0} else "no"
    if not doubtful and (mostly_blank := _where_blanks_prevail(source, outcomes, blank)).any():
        doubtful, blank = True, mostly_blank
    if doubtful:
        if spec.success or spec.failure:
            meaning, answer = f"no {'success' if spec.success else 'failure'}", "no"
        else:
            meaning = answer if role == "values" else f"{'' if answer == 'yes' else 'not '}{role}"
        advice = f"it may mean {meaning}. If so, add blank: {answer}. If it is unknown, add blank: skip"
        require(~blank, role, f"only some outcomes are written out, so {advice}")
    unknown = np.isnan(outcomes) & ~labels.among({""})
    if not (yes and no) and unknown.sum() > yes + no > 0:
        advice = "If it stands for the other, write that in its place. If it is unknown, add blank: skip"
        require(~unknown, role, f"the column has only one outcome. {advice}")
