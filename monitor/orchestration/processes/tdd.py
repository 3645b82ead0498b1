"""Test first, until green. Inputs: {"feature": TEXT, "test": COMMAND, "rounds": 5}."""

from typing import Any

from monitor.orchestration import Context
from monitor.orchestration.processes.steps import agent, failure, until_green


async def process(inputs: Any, ctx: Context) -> Any:
    feature, test = inputs["feature"], inputs["test"]
    job = f"Write failing tests for this, and no other code: {feature}"
    await ctx.task(agent, {"title": "Write tests", "task": job})
    if await failure(ctx, test) is None:
        answer = await ctx.breakpoint("The new tests pass already. Accept that?", label="tdd.green")
        return {"success": answer["approved"], "rounds": 0}
    job = f"Make `{test}` pass without weakening the tests. The feature: {feature}"
    return await until_green(ctx, inputs.get("rounds", 5), job, test)
