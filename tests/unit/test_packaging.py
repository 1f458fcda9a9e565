"""The two pyproject.toml files and the lock file agree."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
WHOLE, CLIENT = (tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"] for folder in (".", "client"))
LOCKED = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if not line.startswith("#")]


def declared(project):
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    return [Requirement(line) for line in project["dependencies"] + extras]


def name_of(requirement):
    return canonicalize_name(requirement.name)


def test_the_lock_file_holds_only_exact_versions_and_names_no_index():
    assert [line for line in LOCKED if not re.match(r"[a-z0-9-]+==[\w.]+ ", line) or "/" in line] == []


def test_the_lock_file_pins_just_what_is_declared_within_its_bounds():
    direct = [Requirement(line.partition("#")[0]) for line in LOCKED if "recallq (pyproject.toml)" in line]
    pins = [(name_of(pin), str(pin.specifier).removeprefix("==")) for pin in direct]
    assert {name for name, _ in pins} == set(map(name_of, declared(WHOLE))), "Run `./run lock`."
    for wanted in declared(WHOLE):
        versions = [version for name, version in pins if name == name_of(wanted)]
        assert all(version in wanted.specifier for version in versions), f"{wanted}: run `./run lock`."


def test_neither_distribution_depends_on_a_name_of_ours_which_pypi_could_serve():
    assert [str(each) for each in declared(WHOLE) + declared(CLIENT) if name_of(each).startswith("recallq")] == []


def test_the_client_has_the_same_version_and_bounds_as_the_whole():
    assert CLIENT["version"] == WHOLE["version"]
    whole = {(name_of(each), each.specifier) for each in declared(WHOLE)}
    needed = [each for each in declared(CLIENT) if not each.marker or each.marker.evaluate()]
    assert [str(each) for each in needed if (name_of(each), each.specifier) not in whole] == []
