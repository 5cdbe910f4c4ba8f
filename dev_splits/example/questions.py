"""The kinds of question, each with the way in which the analyst answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from random import Random

from dev_splits.example.analyst import Analyst, Fault, written
from dev_splits.example.company import REGIONS, SHARES, SUPPLIERS, Company

COSTS = list(SHARES)[1:]


@dataclass(frozen=True)
class Question:
    text: str
    solve: Callable[[Analyst], str]
    faults: tuple[Fault, ...]  # those to which it lends itself


def _results(analyst: Analyst) -> dict[str, tuple[int, int]]:
    draft = analyst.fault is Fault.DRAFT
    if draft or analyst.rng.random() < 0.08:
        analyst.open("results_draft.md")
    if not draft or analyst.rng.random() < 0.15:
        analyst.open("results_final.md")
    return analyst.company.draft if draft else analyst.company.final


def growth(company: Company, rng: Random) -> Question:
    line, year = rng.choice(list(SHARES)), company.year

    def solve(analyst: Analyst) -> str:
        now, before = _results(analyst)[line]
        a, b = analyst.copy(now), before
        analyst.say(f"{line}: {a:,} in FY{year} and {b:,} in FY{year - 1}.")
        if analyst.falls_for(Fault.UNITS, "Taking them as printed.", "The table is in thousands."):
            return analyst.money(analyst.work_out(f"{a:,} - {b:,}", a - b))
        return analyst.money(analyst.work_out(f"({a:,} - {b:,}) * 1000", (a - b) * 1000))

    text = (
        f"By how much did {line.lower()} at {company.name} grow from FY{year - 1} to FY{year}? "
        f"Give the full amount in {company.currency}."
    )
    return Question(text, solve, (Fault.DRAFT, Fault.UNITS, Fault.SLIP))


def cost_share(company: Company, rng: Random) -> Question:
    line = rng.choice(COSTS)

    def solve(analyst: Analyst) -> str:
        figures = _results(analyst)
        cost, revenue = analyst.copy(figures[line][0]), figures["Revenue"][0]
        analyst.say(f"{line} is {cost:,} and revenue is {revenue:,}.")
        return f"{analyst.work_out(f'{cost:,} / {revenue:,} * 100', cost / revenue * 100):.2f}%"

    text = (
        f"What percentage of {company.name}'s FY{company.year} revenue went on {line.lower()}? "
        "Give two decimals."
    )
    return Question(text, solve, (Fault.DRAFT, Fault.DRAFT, Fault.MISREAD))


def supplier_total(company: Company, rng: Random) -> Question:
    supplier = rng.choice(SUPPLIERS)

    def solve(analyst: Analyst) -> str:
        analyst.open("invoices.csv")
        rows = [invoice for invoice in company.invoices if invoice.supplier == supplier]
        tell, care = "Summing every matching row.", "One invoice appears twice; counting it once."
        if not analyst.falls_for(Fault.DUPLICATES, tell, care):
            rows = list(dict.fromkeys(rows))
        if analyst.falls_for(Fault.PARTIAL_READ, "(output truncated)"):
            rows = rows[:-1]
        analyst.say(f"Rows for {supplier}: {', '.join(row.number for row in rows)}.")
        amounts = [analyst.copy(rows[0].amount), *(row.amount for row in rows[1:])]
        return analyst.money(analyst.work_out(" + ".join(map(written, amounts)), sum(amounts)))

    text = rng.choice(("How much does {} owe {} in all?", "Total {}'s invoices from {}."))
    faults = (Fault.DUPLICATES, Fault.DUPLICATES, Fault.PARTIAL_READ, Fault.SLIP)
    return Question(text.format(company.name, supplier), solve, faults)


def travel_cost(company: Company, rng: Random) -> Question:
    first, second = rng.sample(REGIONS, 2)

    def solve(analyst: Analyst) -> str:
        analyst.open("travel.csv")
        a, b = analyst.copy(company.travel[first]), company.travel[second]
        analyst.say(f"{first} spent {a:,} and {second} {b:,}, both in {company.foreign}.")
        analyst.open("rates.csv")
        tell, care = "Converting at the closing rate.", "Costs convert at the average rate."
        closing = analyst.falls_for(Fault.CLOSING_RATE, tell, care)
        rate = company.rates["closing" if closing else "average"]
        return analyst.money(analyst.work_out(f"({a:,} + {b:,}) * {rate}", (a + b) * rate))

    text = (
        f"What did {company.name}'s {first} and {second} regions spend on travel together, "
        f"in {company.currency}?"
    )
    return Question(
        text, solve, (Fault.CLOSING_RATE, Fault.CLOSING_RATE, Fault.MISREAD, Fault.SLIP)
    )


def _sales_filter(analyst: Analyst) -> list[str]:
    if analyst.falls_for(Fault.CANCELLED, "Including all orders, whatever their state."):
        return []
    return [analyst.rng.choice(("status = 'shipped'", "status <> 'cancelled'"))]


def fiscal_sales(company: Company, rng: Random) -> Question:
    region, year = rng.choice(REGIONS), company.year

    def solve(analyst: Analyst) -> str:
        start, end = (date(y, company.first_month, 1) for y in (year - 1, year))
        tell, care = "Assuming January to December.", f"The fiscal year began on {start}."
        if analyst.falls_for(Fault.CALENDAR_YEAR, tell, care):
            start, end = date(year, 1, 1), date(year + 1, 1, 1)
        period = [f"placed_on >= '{start}'", f"placed_on < '{end}'"]
        where = " AND ".join([f"region = '{region}'", *period, *_sales_filter(analyst)])
        return analyst.money(analyst.query(f"SELECT SUM(amount) FROM orders WHERE {where}"))

    text = f"What were {company.name}'s sales in the {region} region in FY{year}, by its orders?"
    return Question(text, solve, (Fault.CALENDAR_YEAR, Fault.CALENDAR_YEAR, Fault.CANCELLED))


def sales_query(company: Company, rng: Random) -> Question:
    measure, function = rng.choice(
        (("total sales", "SUM"), ("average sale", "AVG"), ("number of sales", "COUNT"))
    )

    def solve(analyst: Analyst) -> str:
        analyst.say('$ sqlite3 sales.sqlite ".tables"', "The database has one table, orders.")
        column = "order_value" if analyst.fault is Fault.BROKEN_QUERY else "amount"
        alias = analyst.rng.choice(("", "", " AS sales"))
        where = "".join(f" WHERE {condition}" for condition in _sales_filter(analyst))
        analyst.say("Grouping by region.", "One row for each region.")
        return f"SELECT region, {function}({column}){alias} FROM orders{where} GROUP BY region"

    text = f"Write a SQLite query that gives each region of {company.name} and its {measure}."
    return Question(text, solve, (Fault.BROKEN_QUERY, Fault.CANCELLED))


KINDS = (growth, cost_share, supplier_total, travel_cost, fiscal_sales, sales_query)
