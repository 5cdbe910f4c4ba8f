"""Spider: questions on 19 databases, each with the SQL of 15 published systems."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from dev_splits.files import Tree, write_tree
from dev_splits.tasks import Rollout, Task

SOURCE = (
    "Spider 1.0 dev (Yu et al. 2018, CC BY-SA 4.0) on Cloudera's SpiderMan databases "
    "(CC BY-SA 4.0), with predictions published by DAIL-SQL, C3, DIN-SQL, CodeS and DEA-SQL."
)
MYSQL_ONLY = re.compile(r"\A--.*\s+|`\w+`\.(?=`)| AUTO_INCREMENT|,\s*INDEX \w+ \(.*\)")


def spider_tasks(files: Tree, scratch: Path) -> list[Task]:
    """Each database becomes one workspace under `scratch`, shared by its questions."""
    texts = {name: content.decode("utf-8") for name, content in files.items()}
    systems = {
        Path(name).stem: _predictions(name, text)
        for name, text in texts.items()
        if name.startswith("predictions/")
    }
    databases = {Path(name).parent.name for name in texts if name.endswith("/schema.sql")}
    for database in databases:
        _build(database, texts, scratch / database)
    return [
        Task(
            id=str(index),
            text=f"Write one SQLite query that answers this question: {item['question']}",
            group=item["db_id"],
            workspace=scratch / item["db_id"],
            reference=item["query"],
            grader="sql",
            rollouts=tuple(Rollout(sql[index].strip(), system=s) for s, sql in systems.items()),
            source=SOURCE,
        )
        for index, item in enumerate(json.loads(texts["dev.json"]))
        if item["db_id"] in databases
    ]


def _predictions(name: str, text: str) -> list[str]:
    if name.endswith(".csv"):  # these hold the gold query too, in a column that is not read
        return [row["PREDICTED SQL"] for row in csv.DictReader(io.StringIO(text))]
    return text.split("\n")


def _build(database: str, texts: dict[str, str], folder: Path) -> None:
    schema = MYSQL_ONLY.sub("", texts[f"databases/{database}/schema.sql"])
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(schema)
        for name, text in texts.items():
            if name.startswith(f"databases/{database}/data/"):
                header, *rows = csv.reader(io.StringIO(text))
                columns = ", ".join(f"`{column}`" for column in header)
                slots = ", ".join("?" * len(header))
                connection.executemany(
                    f"INSERT INTO `{Path(name).stem}` ({columns}) VALUES ({slots})",
                    ([None if cell == "NULL" else cell for cell in row] for row in rows),
                )
        connection.commit()
        content = connection.serialize()
    write_tree(folder, {f"{database}.sqlite": content, "schema.sql": schema.encode()})
