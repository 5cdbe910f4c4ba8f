"""The default selection: screen on open tasks, and advance only once the gate is passed."""

from evolve.lineage import Lineage
from evolve.selection.gate import EARLY, LAST, TIMELY, Gate, Look
from evolve.selection.history import describe
from evolve.selection.schedule import Round
from evolve.selection.screening import Screening
from evolve.selection.trials import Trials
from evolve.selection.workshop import Workshop

CANDIDATE_SHARE = 0.08  # candidates in a round, for each run that it has
LEAST_CANDIDATES, MOST_CANDIDATES = 4, 60
WELL_SCREENED = 60  # runs per open task, after which only new tasks would teach much


class Ratchet:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        trials = Trials(shop.start, shop.ledger, shop.settings, shop.deterministic)
        self._screening = Screening(shop.dev, trials, shop.ledger, shop.rng)
        self._gate = Gate(shop.dev, shop.ledger, shop.settings, shop.rng.spawn(1)[0])
        self._forecast = self._gate.forecast(shop.budget, shop.deterministic)
        shop.progress.say(self._forecast)

    def play(self, round: Round) -> None:
        """Run, package failures, propose, screen, gate, commit."""
        shop, screening, gate, ledger = self._shop, self._screening, self._gate, self._shop.ledger
        runs = max(0, ledger.left - gate.reserve(ledger.budget)) // (round.to_come + 1)
        until = ledger.runs + runs
        wanted = min(MOST_CANDIDATES, max(LEAST_CANDIDATES, int(CANDIDATE_SHARE * runs)))

        failures = screening.run(gate.opened(shop.dev.tasks), wanted, runs)
        opened = gate.opened(shop.dev.tasks + shop.dev.settled)
        packages = shop.package(
            screening.library, failures, screening.promise(), opened, wanted, round
        )
        candidates = shop.propose(packages, screening.guess, 2 * wanted)
        if shop.dry:  # no later round will need the runs
            until += runs * round.to_come
        evidence = screening.screen(candidates, until - ledger.runs)
        if evidence:
            shop.history.add(
                screening.library, screening.guess, evidence, round.number, ledger.runs
            )
        if not gate.passed and (look := self._look(round)) and look.passed:
            shop.history.confirm(look)
            screening.learn(look.tasks, look.repeats)
            shop.dry_rounds = 0  # the tasks just opened bring new failures
        if gate.passed:
            shop.history.commit()
        elif not packages:
            gate.open_more()

    def lineage(self) -> Lineage:
        shop, gate = self._shop, self._gate
        used = gate.opened(shop.dev.tasks + shop.dev.settled)
        used += [task for look in gate.looks for task in look.tasks]
        guess = self._screening.guess
        return shop.lineage(
            guess,
            "kept" if gate.passed else "promising",
            shop.settings.risk,
            self._forecast,
            self._outlook(),
            used,
        )

    def _look(self, round: Round) -> Look | None:
        shop, screening, gate = self._shop, self._screening, self._gate
        runs = min(shop.ledger.left, gate.reserve(shop.ledger.budget))
        if not round.to_come or shop.dry:
            stake, runs = LAST, shop.ledger.left
        elif screening.runs_per_task >= WELL_SCREENED and round.to_come <= 2:
            stake = LAST
        else:
            stake = TIMELY if round.to_come == 1 else EARLY
        if not screening.guess:
            return None
        look = gate.look(shop.start, screening.library, screening.prospect(), stake, runs)
        if look:
            verdict = "passed" if look.passed else "not passed"
            shop.progress.say(f"Gate {verdict}: {describe(look.evidence).splitlines()[0]}")
        return look

    def _outlook(self) -> str:
        """Where the lineage stands, and whether more budget is likely to help."""
        gate, shop = self._gate, self._shop
        if not self._screening.guess:
            if shop.dry or shop.ledger.runs >= 8 * len(shop.dev.tasks):
                return "No candidate helped. Better proposals would do more than further runs."
            return "No candidate has helped yet. Screening was thin, so more budget may help."
        if gate.passed:
            return shop.trend()
        unproven = "The best guess is promising, not proven"
        if gate.looks:
            return (
                f"{unproven}: the gate did not confirm it, and {gate.risk_left:.2g} of the risk is "
                "left. More dev tasks would help more than more budget."
            )
        if shop.dry or not gate.sealed:
            return f"{unproven}: confirming it would take more dev tasks, in more groups."
        return f"{unproven}: its gain is too small to confirm yet. More budget is likely to help."
