"""Which runs to make next: the tasks and bundles of candidates that would teach the most."""

import numpy as np

from evolve.selection.beliefs import HARM, LIFT, Beliefs, Flags, chance

BUNDLE = 3  # undecided candidates in one run; with more, they mask one another
MOST_CARRIED = 0.4  # of the runs, on average: an effect shows only against enough without it
CROWDED = 0.9  # a bundle is full once it is expected to hold this many that work
LEFT_OUT = 0.35  # how often a run omits each member of the best guess, to keep measuring it
HOPELESS = 0.04  # a candidate with less chance of a general gain gets no more runs
WRECKS = 0.2  # nor does one that costs this share of the score
SHOWN_WORTH = 0.15
HARM_WORTH = 0.3
WEAK_WORTH = 5  # a weak effect shows little on each task, but every task adds to it
FOCUS = 1.5
SPREAD = 1.0
FLOOR = 0.3


def undecided(beliefs: Beliefs, guess: list[int]) -> Flags:
    base = beliefs.general.base
    kept = chance(base, *beliefs.general.alone()).sum(axis=1) / base.sum()
    live = (beliefs.real[LIFT] > HOPELESS) & (kept > 1 - WRECKS)
    live[guess] = False
    return np.asarray(live)


def plan_runs(
    beliefs: Beliefs,
    shown: Flags,
    live: Flags,
    guess: list[int],
    runs: int,
    rng: np.random.Generator,
) -> list[tuple[int, list[int]]]:
    """Each run's task, and the candidates that it should carry, the most wanted first."""
    worth = _worth(beliefs, guess) * np.where(shown, SHOWN_WORTH, 1) + 1e-12
    by_task = np.cumsum(worth[[*guess, *np.flatnonzero(live)]].sum(axis=0) ** FOCUS)
    tasks = np.searchsorted(by_task, (np.arange(runs) + rng.random()) / runs * by_task[-1])
    draws = SPREAD * np.log(worth[live][:, tasks].T) + rng.gumbel(size=(runs, live.sum()))
    bundles = np.flatnonzero(live)[np.argsort(-draws, axis=1)[:, :BUNDLE]]
    drawn = rng.random(bundles.shape) < MOST_CARRIED * max(1, live.sum() / BUNDLE)
    real = beliefs.real[LIFT, bundles] * drawn
    drawn &= real.cumsum(axis=1) - real < CROWDED
    members = np.tile(np.array(guess, np.intp), (runs, 1))
    wanted = np.concatenate([bundles, members], axis=1)
    carried = np.concatenate([drawn, rng.random(members.shape) > LEFT_OUT], axis=1)
    return [
        (task, row[flags].tolist())
        for task, row, flags in zip(tasks.tolist(), wanted, carried, strict=True)
    ]


def _worth(beliefs: Beliefs, guess: list[int]) -> np.ndarray:
    """How far each candidate's unknown effect on each task stands out from a run's noise.

    Lifts matter most while a candidate is in doubt, and harms once it looks worth keeping.
    """
    variance = beliefs.variance + WEAK_WORTH * beliefs.weak_variance[..., None]
    level = beliefs.seen.scores(guess)
    room = (1 - beliefs.seen.base) * (1 - beliefs.seen.effects(guess)[LIFT])
    real = beliefs.real[LIFT][:, None]
    lifts = (4 * real * (1 - real) + FLOOR * real) * variance[LIFT] * room**2
    harms = HARM_WORTH * real**2 * variance[HARM] * level**2
    return np.asarray((lifts + harms) / (level * (1 - level) + 0.1))
