"""The manual and the skills name only what exists."""

import re

import click

from monitor.cli.root import babysit
from monitor.orchestration.cli.common import Options
from monitor.orchestration.cli.root import babysitter
from tests.support.frames import ROOT

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("monitor/**/*.md"))
}
OTHER_PROGRAMS = {"--log-failed", "--model", "--permission-mode", "--resume"}


def commands(group):
    ctx = click.Context(group, obj=Options())
    names = set(group.list_commands(ctx))
    ctx.meta["babysitter.human"] = True
    return [group.get_command(ctx, name) for name in names | set(group.list_commands(ctx))]


def test_every_flag_in_the_manual_exists():
    every = [babysit, babysitter, *commands(babysit), *commands(babysitter)]
    flags = {flag for command in every for option in command.params for flag in option.opts}
    named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", "".join(PAGES.values())))
    assert named - flags == OTHER_PROGRAMS | {"--help"}


def test_every_command_of_babysitter_is_in_the_manual():
    manual = "".join(PAGES.values())
    names = {command.name.removeprefix("breakpoint:") for command in commands(babysitter)}
    assert {name for name in names if name not in manual} == set()


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            headings = re.findall(r"^#+ (.+)", PAGES.get(target, ""), re.MULTILINE)
            anchors = {
                "",
                *(heading.lower().replace(" ", "-").replace("'", "") for heading in headings),
            }
            assert target.exists() and anchor in anchors, (page.name, name, anchor)
