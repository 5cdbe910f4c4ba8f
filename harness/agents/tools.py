"""The tools of the loop. Each docstring and field description is what the model reads."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field

Page = Annotated[int, Field(ge=1, description="Which page of a long result, from 1.")]


class Tool(BaseModel):
    model_config = ConfigDict(str_max_length=100_000)  # a program must fit in one argument
    name: ClassVar[str]


class List(Tool):
    """List the files under a folder, with their sizes."""

    name = "list"
    path: str = "."
    page: Page = 1


class Read(Tool):
    """Read a file. Workbooks, documents, slides, PDFs and SQLite files come as text."""

    name = "read"
    path: str
    page: Page = 1


class Search(Tool):
    """Find the lines that hold a text, whatever its case, in a file or under a folder."""

    name = "search"
    pattern: str = Field(min_length=1, description="Plain text. Separate alternatives with |.")
    path: str = "."
    page: Page = 1


class Python(Tool):
    """Run a Python program in the working folder and see what it prints. It has no network."""

    name = "python"
    code: str


class Shell(Tool):
    """Run a shell command in the working folder. It has no network."""

    name = "shell"
    command: str


class Output(Tool):
    """See a further page of what an earlier python or shell call printed."""

    name = "output"
    id: str
    page: Page = 2


class Write(Tool):
    """Create or replace a text file under out/."""

    name = "write"
    path: str
    text: str


READING: tuple[type[Tool], ...] = (List, Read, Search, Python, Shell, Output)
WRITING: tuple[type[Tool], ...] = (*READING, Write)
