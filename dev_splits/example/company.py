"""An invented company's back office: its figures, and the files that hold them."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

PLACES = ("Alder", "Birch", "Cobalt", "Dune", "Ember", "Fjord", "Granite", "Heath", "Isle", "Kelp")
TRADES = ("Freight", "Foods", "Optics", "Textiles", "Pumps", "Print", "Marine", "Dairy", "Glass")
SUPPLIERS = ("Apex Paper", "Delta Couriers", "Metro Power", "Nova Cleaning", "Union Steel")
REGIONS = ("North", "South", "East", "West")
DOLLAR_VALUES = {"USD": 1.0, "EUR": 1.09, "GBP": 1.27, "CHF": 1.13, "CAD": 0.74}
SHARES = {"Revenue": 1.0, "Cost of sales": 0.5, "Payroll": 0.2, "Marketing": 0.08, "Research": 0.06}
ORDERS_TABLE = """CREATE TABLE orders (
    id INTEGER PRIMARY KEY, region TEXT, placed_on TEXT, status TEXT, amount INTEGER)"""


class Invoice(NamedTuple):
    number: str
    supplier: str
    amount: float


class Company:
    def __init__(self, number: int, rng: Random) -> None:
        self.name = f"{PLACES[number % 10]} {TRADES[number // 10 % 9]}"
        self.name += f" {number // 90 + 1}" if number >= 90 else ""
        self.currency, self.foreign = rng.sample(sorted(DOLLAR_VALUES), 2)
        self.year = rng.randint(2022, 2025)
        self.first_month = rng.choice((4, 7, 10))
        revenue = rng.randint(20_000, 90_000)
        self.final = {line: _two_years(revenue * share, rng) for line, share in SHARES.items()}
        self.draft = {
            line: (now + rng.choice((-1, 1)) * rng.randint(40, 600), before)
            for line, (now, before) in self.final.items()
        }
        rate = DOLLAR_VALUES[self.foreign] / DOLLAR_VALUES[self.currency]
        low, high = (round(rate * rng.uniform(at, at + 0.03), 3) for at in (0.96, 1.01))
        average, closing = (low, high) if number % 2 else (high, low)
        self.rates = {"average": average, "closing": closing}
        self.travel = {region: rng.randint(1_200, 9_800) for region in REGIONS}
        self.invoices = _invoices(rng)
        self.orders = [self._order(key, rng) for key in range(1, 161)]

    def _order(self, key: int, rng: Random) -> tuple[int, str, str, str, int]:
        placed = date(self.year - 1, 1, 1) + timedelta(days=rng.randrange(730))
        status = "cancelled" if key % 3 == 0 else "shipped"
        return key, REGIONS[key % 4], placed.isoformat(), status, rng.randint(300, 9_900)

    def database(self) -> sqlite3.Connection:
        connection = sqlite3.connect(":memory:")
        connection.execute(ORDERS_TABLE)
        connection.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", self.orders)
        connection.commit()
        return connection

    def files(self) -> dict[str, bytes]:
        travel = [(region, self.foreign, amount) for region, amount in self.travel.items()]
        rates = [(self.foreign, self.currency, *self.rates.values())]
        invoices = [(*invoice[:2], f"{invoice.amount:.2f}") for invoice in self.invoices]
        texts = {
            "conventions.md": self._conventions(),
            "results_final.md": self._results(self.final, "Audited and approved by the board."),
            "results_draft.md": self._results(self.draft, "Unaudited, before year-end entries."),
            "invoices.csv": _csv("invoice,supplier,amount", invoices),
            "travel.csv": _csv("region,currency,amount", travel),
            "rates.csv": _csv("from,to,average,closing", rates),
        }
        with closing(self.database()) as connection:
            database = connection.serialize()
        return {name: text.encode() for name, text in texts.items()} | {"sales.sqlite": database}

    def _conventions(self) -> str:
        return (
            f"# {self.name}: how we keep the books\n\n"
            f"- We report in {self.currency}. Costs in other currencies use the average rate.\n"
            f"- A fiscal year is named for the year in which it ends: FY{self.year} began on "
            f"{date(self.year - 1, self.first_month, 1)}.\n"
            "- Quote audited results only.\n"
            "- The invoice export can repeat a row. Each invoice is paid once.\n"
            "- A cancelled order is not a sale.\n"
        )

    def _results(self, figures: dict[str, tuple[int, int]], status: str) -> str:
        rows = "".join(f"| {line} | {a:,} | {b:,} |\n" for line, (a, b) in figures.items())
        return (
            f"# {self.name}: results for FY{self.year}\n\n{status}\n\n"
            f"In thousands of {self.currency}.\n\n"
            f"| | FY{self.year} | FY{self.year - 1} |\n|---|---|---|\n{rows}"
        )


def _two_years(size: float, rng: Random) -> tuple[int, int]:
    now = size * rng.uniform(0.9, 1.1)
    return round(now), round(now * rng.uniform(0.7, 0.93))


def _invoices(rng: Random) -> list[Invoice]:
    """Three or four for each supplier, one of them exported twice."""
    numbers = iter(rng.sample(range(1000, 10_000), 4 * len(SUPPLIERS)))
    rows = []
    for supplier in SUPPLIERS:
        amounts = [rng.randint(12_000, 480_000) / 100 for _ in range(rng.randint(3, 4))]
        own = [Invoice(f"INV-{next(numbers)}", supplier, amount) for amount in amounts]
        rows += [*own, rng.choice(own)]
    return sorted(rows)


def _csv(header: str, rows: Iterable[Iterable[object]]) -> str:
    return "".join(f"{line}\n" for line in [header, *(",".join(map(str, row)) for row in rows)])
