"""`babysit install-skill`."""

from pathlib import Path

import click

from monitor.claude import install
from monitor.support.files import claude_folder


@click.command("install-skill")
@click.option("--project", is_flag=True, help="Into ./.claude, for this project alone.")
def install_skill(project: bool) -> None:
    """Install the /babysit skill for Claude Code."""
    folder = (Path.cwd() / ".claude" if project else claude_folder()) / "skills"
    path, written = install.install_skill(folder)
    click.echo(f"Installed {path}." if written else f"{path} is up to date.")
    click.echo("In Claude Code, try: /babysit snapshot")
