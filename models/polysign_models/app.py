"""Runs the app, whose own figures are the ones that count."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from polysign_models.paths import BINARY, WORK

# Nobody's own lessons may change a figure.
NO_HOME = WORK / "no home"


def run(*arguments: object, lines: list[str] | None = None, home: Path = NO_HOME) -> list[str]:
    """The lines that it prints, given `lines` to read."""
    command, environment = [BINARY, *map(str, arguments)], os.environ | {"POLYSIGN_HOME": str(home)}
    given = "".join(f"{line}\n" for line in lines or [])
    done = subprocess.run(list(map(str, command)), input=given, env=environment, text=True, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"polysign {arguments[0]} failed:\n{done.stderr}")
    return done.stdout.splitlines()


def report(*arguments: object, home: Path = NO_HOME) -> Any:
    return json.loads(run(*arguments, "--format", "json", home=home)[0])
