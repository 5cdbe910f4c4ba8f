"""A rule in plain words."""

import re
import unicodedata
from typing import NamedTuple

from dev_splits.files import digest
from evolve.miner.rule import Rule


class Wording(NamedTuple):
    noun: str  # for the skill's name
    clause: str  # completes "a rollout ..."
    advice: str  # why that can matter, and how to make sure


# Signals whose traits are words of the data. `{}` stands for the word.
BY_WORD = {
    "input_used": Wording(
        "use-of-{}-file",
        "whose trajectory mentions an input file with {} in its name",
        "Inputs differ in authority. Open that file and confirm that it is the source the task "
        "means, not an earlier or partial version.",
    ),
    "input_skipped": Wording(
        "unread-{}-file",
        "whose trajectory mentions none of the input files with {} in their name",
        "An unread input can hold a rule or a figure that changes the result. Open it and see "
        "whether it bears on the task.",
    ),
    "delivered_file": Wording(
        "delivered-{}-file",
        "that delivers a file with {} in its name",
        "Compare the files delivered with those that the task asks for.",
    ),
    "answer_term": Wording(
        "{}-in-answer",
        "whose answer contains {}",
        "An answer's wording shows how the task was read. Reread the task and confirm that this "
        "is the kind of answer it asks for.",
    ),
    "trajectory_term": Wording(
        "{}-in-trajectory",
        "whose trajectory contains {}",
        "This marks a way of working. Find the step where it appears, compare it with a rollout "
        "that went another way, and redo that step from the inputs.",
    ),
}

_FORM = "Reread the task for the kind of answer that it wants, and for how many parts."
_SIGN = "Signs are lost when operands are swapped. Work out the direction that the task means."
_SCALE = "Units, percentages and fractions are easily confused. Check the unit asked for."
_DIGITS = "Digits show whether a number was calculated, copied or estimated. Recompute it."
_SOURCE = "Decide whether the task wants a look-up or a calculation, and trace each value."
_SUMS = "Arithmetic done in the head slips. Redo it with a tool, from the numbers in the inputs."
_EXTENT = "Rivals may differ in what they include. Check each extra part against the task."
_AGREE = "Answers can agree and still be written differently. Compare what they mean."
_EFFORT = "Length shows how much was worked out. See which steps the shorter rollouts left out."

BY_TRAIT = {
    "empty": Wording("empty-answer", "whose answer is empty", _FORM),
    "one-number": Wording("single-number", "whose answer is a single number", _FORM),
    "several-numbers": Wording("several-numbers", "whose answer holds several numbers", _FORM),
    "no-number": Wording("answer-without-number", "whose answer holds no number", _FORM),
    "sentence": Wording("wordy-answer", "whose answer runs to eight words or more", _FORM),
    "several-lines": Wording("multi-line-answer", "whose answer has several lines", _FORM),
    "restates-task": Wording(
        "restated-task", "whose answer repeats four or more words of the task", _FORM
    ),
    "negative": Wording("negative-number", "whose answer is a negative number", _SIGN),
    "positive": Wording("positive-number", "whose answer is a positive number", _SIGN),
    "zero": Wording("zero-answer", "whose answer is zero", _DIGITS),
    "below-one": Wording("fraction", "whose answer is a fraction smaller than one", _SCALE),
    "whole": Wording("whole-number", "whose answer is a whole number", _DIGITS),
    "unrounded": Wording("unrounded-number", "whose answer has four decimals or more", _DIGITS),
    "quoted": Wording("quoted-answer", "whose answer stands verbatim in the inputs", _SOURCE),
    "numbers-in-inputs": Wording(
        "copied-numbers", "whose answer's numbers all stand in the inputs", _SOURCE
    ),
    "numbers-not-in-inputs": Wording(
        "derived-number", "whose answer holds a number that the inputs do not", _SOURCE
    ),
    "beyond-trajectory": Wording(
        "number-beyond-trajectory",
        "whose answer holds a number that its trajectory does not spell out",
        "Such a number was either left to a program or made up. Find the step that yields it.",
    ),
    "cites-inputs": Wording(
        "cited-inputs", "whose trajectory cites numbers from the inputs on its way", _SOURCE
    ),
    "cites-other-numbers": Wording(
        "derived-working", "whose trajectory uses a number that the inputs do not hold", _SOURCE
    ),
    "follows": Wording(
        "reproducible-arithmetic",
        "whose answer is the sum, difference, product, ratio, mean or relative change of two "
        "input numbers that its trajectory cites",
        _SUMS,
    ),
    "does-not-follow": Wording(
        "unreproducible-arithmetic",
        "whose answer does not follow in one step from any two input numbers that it cites",
        _SUMS,
    ),
    "longest-answer": Wording("longest-answer", "with the longest answer in the pool", _EXTENT),
    "shortest-answer": Wording("shortest-answer", "with the shortest answer in the pool", _EXTENT),
    "longest-trajectory": Wording(
        "longest-trajectory", "with the longest trajectory in the pool", _EFFORT
    ),
    "shortest-trajectory": Wording(
        "shortest-trajectory", "with the shortest trajectory in the pool", _EFFORT
    ),
    "largest-number": Wording("largest-number", "with the largest number in the pool", _EXTENT),
    "smallest-number": Wording("smallest-number", "with the smallest number in the pool", _EXTENT),
    "negated": Wording(
        "negative-twin", "whose number is negative where a rival has it positive", _SIGN
    ),
    "sign-dropped": Wording(
        "positive-twin", "whose number is positive where a rival has it negative", _SIGN
    ),
    "scaled-up": Wording(
        "scaled-up-number", "whose number is a rival's multiplied by a power of ten", _SCALE
    ),
    "scaled-down": Wording(
        "scaled-down-number", "whose number is a rival's divided by a power of ten", _SCALE
    ),
    "near-rival": Wording("near-miss", "whose number is close to a rival's but not equal", _SUMS),
    "commonest-number": Wording(
        "commonest-number", "whose number is the pool's commonest, rounding and units aside", _AGREE
    ),
    "lone-number": Wording(
        "lone-number", "whose number no rival shares, rounding and units aside", _AGREE
    ),
    "central-wording": Wording(
        "central-wording", "whose answer shares the most words with its rivals", _AGREE
    ),
    "extends-rival": Wording("fuller-answer", "whose answer is a rival's and more", _EXTENT),
    "part-of-rival": Wording("partial-answer", "whose answer is only part of a rival's", _EXTENT),
}
VERBS = {"supports": "prefer", "doubts": "doubt", "refutes": "correct"}


def wording(rule: Rule) -> Wording:
    if rule.signal not in BY_WORD:
        return BY_TRAIT[rule.trait]
    noun, clause, advice = BY_WORD[rule.signal]
    spelt = rule.trait
    if not spelt.isalpha():
        spelt = unicodedata.name(spelt[0], spelt).replace("SOLIDUS", "slash")
    return Wording(noun.format(spelt), clause.format(f'"{rule.trait}"'), advice)


def name(rule: Rule) -> str:
    """A valid skill name. A hash keeps apart the rules that it cannot spell out."""
    condition = f"-when-{rule.when}" if rule.when else ""
    full = f"{VERBS[rule.verdict]}-{wording(rule).noun}{condition}".lower().replace(" ", "-")
    if re.fullmatch(r"[a-z-]{1,64}", full):
        return full
    return "-".join([*re.findall(r"[a-z]+", full[:55]), digest(full)[:8]])


def sentence(rule: Rule) -> str:
    """The whole rule as one instruction."""
    action = f"{VERBS[rule.verdict]} a rollout {wording(rule).clause}"
    if rule.factor:
        action += f", by multiplying its number by {rule.factor}"
    if rule.when:
        return f'When the task says "{rule.when}", {action}.'
    return f"{action[0].upper()}{action[1:]}."


def body(rule: Rule) -> str:
    outcome = {
        "supports": "right more often than the vote allowed for",
        "doubts": "wrong more often than the vote allowed for",
        "refutes": "mostly wrong by that same factor",
    }[rule.verdict]
    return (
        f"{sentence(rule)}\n\n"
        f"In scored pools, such rollouts were {outcome}. {wording(rule).advice}\n\n"
        "This is a mined tendency, not a proof: evidence from the inputs outranks it. "
        "`python scripts/check.py TASK_FOLDER` lists the rollouts concerned.\n"
    )
