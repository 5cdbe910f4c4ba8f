"""The default selection: screen on open tasks, and advance only once the gate is passed."""

from evolve.lineage import Lineage, Status
from evolve.selection.gate import EARLY, LAST, TIMELY, Gate
from evolve.selection.history import describe
from evolve.selection.screening import Screening
from evolve.selection.trials import Trials
from evolve.selection.workshop import Workshop

CANDIDATE_SHARE = 0.08  # candidates in a round, for each run that it has
LEAST_CANDIDATES, MOST_CANDIDATES = 4, 60
THOROUGH = 8  # runs per dev task, below which finding nothing says little
WELL_SCREENED = 60  # runs per open task, after which only new tasks would teach much


class Ratchet:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        trials = Trials(shop.start, shop.ledger, shop.settings, shop.deterministic)
        self._screening = Screening(shop.dev, trials, shop.ledger, shop.rng)
        self._gate = Gate(shop.dev, shop.ledger, shop.settings, shop.rng.spawn(1)[0])
        self._forecast = self._gate.forecast(shop.budget, shop.deterministic)
        shop.progress.say(self._forecast)

    def play(self, rounds_to_come: int) -> None:
        """One round: run, package failures, propose, screen, gate, commit."""
        shop, screening, gate, ledger = self._shop, self._screening, self._gate, self._shop.ledger
        runs = max(0, ledger.left - gate.reserve(ledger.budget)) // (rounds_to_come + 1)
        until = ledger.runs + runs
        wanted = min(MOST_CANDIDATES, max(LEAST_CANDIDATES, int(CANDIDATE_SHARE * runs)))
        opened = gate.opened(shop.dev.tasks + shop.dev.settled)

        failures = screening.run(gate.opened(shop.dev.tasks), wanted, runs)
        packages = shop.package(screening.library, failures, screening.promise(), opened, wanted)
        candidates = shop.propose(packages, screening.guess, 2 * wanted)
        if shop.dry:  # no later round will need the runs
            until, rounds_to_come = until + runs * rounds_to_come, 0
        if evidence := screening.screen(candidates, until - ledger.runs):
            shop.note(screening.library, screening.guess, evidence)
        if screening.guess and not gate.passed:
            self._look(rounds_to_come)
        if gate.passed:
            shop.history.commit()
        elif not packages:
            gate.open_more()

    def lineage(self) -> Lineage:
        shop, guess = self._shop, self._screening.guess
        status: Status = "kept" if self._gate.passed else "promising"
        return shop.lineage(guess, status, shop.settings.risk, self._forecast, self._outlook())

    def _look(self, rounds_to_come: int) -> None:
        """Offer the guess to the gate. The nearer the end, the less power a look needs."""
        shop, screening, gate = self._shop, self._screening, self._gate
        runs = min(shop.ledger.left, gate.reserve(shop.ledger.budget))
        if not rounds_to_come:
            stake, runs = LAST, shop.ledger.left
        elif screening.runs_per_task >= WELL_SCREENED and rounds_to_come <= 2:
            stake = LAST
        else:
            stake = TIMELY if rounds_to_come == 1 else EARLY
        look = gate.look(shop.start, screening.library, screening.prospect(), stake, runs)
        if look is None:
            return
        verdict = "passed" if look.passed else "not passed"
        shop.progress.say(f"Gate {verdict}: {describe(look.evidence).splitlines()[0]}")
        if look.passed:
            shop.history.confirm(look)
            screening.learn(look.tasks, look.repeats)
            shop.dry_rounds = 0  # the tasks just opened bring new failures

    def _outlook(self) -> str:
        """Where the lineage stands, and whether more budget is likely to help."""
        gate, shop = self._gate, self._shop
        if not self._screening.guess:
            if shop.dry or shop.ledger.runs >= THOROUGH * len(shop.dev.tasks):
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
