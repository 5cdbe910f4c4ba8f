"""Which runs to make next: the tasks and bundles of candidates that would teach the most."""

import numpy as np

from evolve.selection.beliefs import HARM, LIFT, Beliefs, Flags, Floats, chance

BUNDLE = 3  # undecided candidates in one run; with more, they mask one another
MOST_CARRIED = 0.4  # of the runs, on average: an effect shows only against enough without it
CROWDED = 0.9  # a bundle is full once it is expected to hold this many that work
LEFT_OUT = 0.35  # how often a run omits each member of the best guess, to keep measuring it
HOPELESS = 0.04  # a candidate with less chance of a general gain gets no more runs
WRECKS = 0.2  # nor does one that costs this share of the score
FOCUS = 1.5  # tasks get runs in proportion to this power of their worth
SHOWN_WORTH = 0.15  # of a task that the candidate was shown
SIZE_WORTH = 0.3  # of learning how much a candidate lifts or harms, beside whether it works
WEAK_WORTH = 5  # a weak effect shows little on each task, but every task adds to it


def undecided(beliefs: Beliefs, guess: list[int]) -> Flags:
    base = beliefs.general.base
    kept = chance(base, *beliefs.general.alone()).sum(axis=1) / base.sum()
    live = (beliefs.real[LIFT] > HOPELESS) & (kept > 1 - WRECKS)
    live[guess] = False
    return np.asarray(live)


def worth(beliefs: Beliefs, shown: Flags, guess: list[int], steady: bool) -> Floats:
    """What a run of each candidate on each task would teach.

    Under noise, the open question is which candidates work on what the guess still fails.
    Without noise that is soon settled, and it pays to learn which could replace a member.
    """
    variance = beliefs.variance + WEAK_WORTH * beliefs.weak_variance[..., None]
    base, real = beliefs.seen.base, beliefs.real[LIFT][:, None]
    if steady:
        teaches = real * (variance[LIFT] * (1 - base) ** 2 + variance[HARM] * base**2)
    else:
        level = beliefs.seen.scores(guess)
        room = (1 - base) * (1 - beliefs.seen.effects(guess)[LIFT])
        lifts = (4 * real * (1 - real) + SIZE_WORTH * real) * variance[LIFT] * room**2
        harms = SIZE_WORTH * real**2 * variance[HARM] * level**2
        teaches = (lifts + harms) / (level * (1 - level) + 0.1)
    return np.asarray(teaches * np.where(shown, SHOWN_WORTH, 1) + 1e-12)


def plan_runs(
    worths: Floats, real: Floats, live: Flags, guess: list[int], runs: int, rng: np.random.Generator
) -> list[tuple[int, list[int]]]:
    """Each run's task, and the candidates that it should carry, the most wanted first."""
    # Tasks by systematic sampling. Gumbel noise then draws each bundle without replacement.
    by_task = np.cumsum(worths[[*guess, *np.flatnonzero(live)]].sum(axis=0) ** FOCUS)
    tasks = np.searchsorted(by_task, (np.arange(runs) + rng.random()) / runs * by_task[-1])
    draws = np.log(worths[live][:, tasks].T) + rng.gumbel(size=(runs, live.sum()))
    bundles = np.flatnonzero(live)[np.argsort(-draws, axis=1)[:, :BUNDLE]]
    drawn = rng.random(bundles.shape) < MOST_CARRIED * max(1, live.sum() / BUNDLE)
    working = real[bundles] * drawn
    drawn &= working.cumsum(axis=1) - working < CROWDED
    members = np.tile(np.array(guess, np.intp), (runs, 1))
    wanted = np.concatenate([bundles, members], axis=1)
    carried = np.concatenate([drawn, rng.random(members.shape) > LEFT_OUT], axis=1)
    return [
        (task, row[flags].tolist())
        for task, row, flags in zip(tasks.tolist(), wanted, carried, strict=True)
    ]
