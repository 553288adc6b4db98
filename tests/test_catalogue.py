"""docs/catalogue.md keeps up with the packages."""

import re
from pathlib import Path

from gluerl import agents, environments
from gluerl.experiments.cli.catalogue import ROLES, plugins

PAGE = (Path(__file__).parent.parent / "docs" / "catalogue.md").read_text("utf-8")
EXPORTS = {name: getattr(package, name) for package in (agents, environments) for name in package.__all__}


def test_it_lists_every_export_and_no_other():
    tables, parts = PAGE.split("## Parts")
    listed = re.findall(r"^\| \[`(\w+)`\]", tables, re.MULTILINE) + re.findall(r"`(\w+)`", parts)
    assert sorted(listed) == sorted(EXPORTS)


def test_it_gives_each_plug_ins_name_on_the_command_line():
    listed = dict(re.findall(r"^\| \[`(\w+)`\]\S+ \| `([a-z-]+)` \|", PAGE, re.MULTILINE))
    known = {load(): name for role in ROLES for name, load in plugins(role).items()}
    assert listed == {name: known[export] for name, export in EXPORTS.items() if export in known}
