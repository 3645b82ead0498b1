"""Drive a pull request to green, with gh. Inputs: {"pr": NUMBER, "rounds": 5}."""

from typing import Any

from monitor.orchestration import Context
from monitor.orchestration.processes.steps import until_green


async def process(inputs: Any, ctx: Context) -> Any:
    job = (
        f"Checks fail on pull request {inputs['pr']}. On its branch, read their logs, fix the "
        "cause, commit and push. Finish when `gh pr checks` lists the checks of your commit."
    )
    rounds = inputs.get("rounds", 5)
    return await until_green(ctx, rounds, job, "gh pr checks --watch --", str(inputs["pr"]))
