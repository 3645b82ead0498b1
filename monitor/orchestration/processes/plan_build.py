"""Plan, approve, build. Inputs: {"goal": TEXT, "test": COMMAND (optional), "rounds": 5}."""

from typing import Any

from monitor.orchestration import Context
from monitor.orchestration.processes.steps import agent, until_green


async def process(inputs: Any, ctx: Context) -> Any:
    goal, rejected = inputs["goal"], None
    job = f"Plan this, and change no files. Put the whole plan in `summary`: {goal}"
    while True:
        plan = (await ctx.task(agent, {"title": "Plan", "task": job, "rejected": rejected}))[
            "summary"
        ]
        answer = await ctx.breakpoint(f"Build this plan? {plan}", label="confirm.plan")
        if answer["approved"]:
            break
        if not answer.get("feedback"):
            return {"success": False, "plan": plan}
        rejected = {"plan": plan, "feedback": answer["feedback"]}
    built = await ctx.task(agent, {"title": "Build", "task": goal, "plan": plan})
    if test := inputs.get("test"):
        await until_green(ctx, inputs.get("rounds", 5), f"Make `{test}` pass. Goal: {goal}", test)
    return {"success": True, "summary": built["summary"]}
