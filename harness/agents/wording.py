"""The templates that agents add to a role's own instructions."""

from pathlib import Path

from harness.prompting import Prompts

PROMPTS = Prompts(Path(__file__).with_name("prompts"))
