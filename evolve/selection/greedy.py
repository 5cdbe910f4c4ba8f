"""The plain rule: run each candidate on all of dev, and keep it if the score rises."""

from evolve.ledger import Request
from evolve.lineage import Lineage
from evolve.package import Failure
from evolve.selection.dev import compare
from evolve.selection.docket import Entry, fit
from evolve.selection.workshop import Workshop


class Greedy:
    def __init__(self, shop: Workshop) -> None:
        self._shop, self._library = shop, shop.start
        self._kept: list[Entry] = []
        self._cost = len(shop.dev.tasks)
        shop.require(2 * self._cost + 1)
        self._forecast = (
            f"Each candidate costs {self._cost:,} runs, so {shop.budget:,} runs try about "
            f"{shop.budget // (self._cost + 1) - 1:,}. The greedy rule bounds no risk."
        )
        shop.progress.say(self._forecast)

    def play(self, rounds_to_come: int) -> None:
        shop, tasks = self._shop, self._shop.dev.tasks
        outcomes = shop.ledger.run([Request(task, self._library) for task in tasks], "Run")
        affordable = shop.ledger.left // (self._cost + 1)
        if not (wanted := -(-affordable // (rounds_to_come + 1))):
            return
        ran = zip(tasks, outcomes, strict=True)
        failures = [
            Failure(task, outcome) for task, outcome in ran if outcome and outcome.score < 1
        ]
        promise = {failure.task.id: 1 - failure.outcome.score for failure in failures}
        opened = tasks + shop.dev.settled
        packages = shop.package(self._library, failures, promise, opened, wanted)
        for entry in shop.propose(packages, self._kept, wanted):
            self._try(entry)
        shop.history.commit()

    def lineage(self) -> Lineage:
        shop = self._shop
        return shop.lineage(self._kept, "kept", None, self._forecast, shop.trend())

    def _try(self, entry: Entry) -> None:
        shop, old = self._shop, self._library
        displaced = [kept for kept in self._kept if kept.names & entry.names]
        members = [*(kept for kept in self._kept if kept not in displaced), entry]
        new = shop.start.edited(*(member.net for member in members))
        if not fit(members, shop.settings.room(shop.start)):
            entry.reason = "size: the library has no room for it"
            return
        if shop.ledger.left < self._cost:
            return
        differences = compare(shop.ledger, shop.dev.tasks, old, new, 1, "Try")
        entry.evidence = shop.dev.evidence(differences, new.tokens - old.tokens)
        if entry.evidence.effect.value <= 1e-12:
            entry.reason = "it did not raise the dev score"
            return
        entry.reason = "it raised the dev score"
        for kept in displaced:
            kept.reason = "a later edit replaced it"
        self._library, self._kept = new, members
        shop.note(new, members, entry.evidence)
