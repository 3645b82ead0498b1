"""Agents research, plan and implement a feature until it scores well. A person approves twice.

Inputs: {"feature": TEXT, "targetQuality": 85, "maxIterations": 5}.
"""

from typing import Any

from monitor.orchestration import Context, Task, define_task


def agent(name: str, job: str, schema: dict[str, Any] | None = None) -> Task:
    def definition(args: Any, _: object) -> dict[str, Any]:
        prompt = {"task": job, "context": args}
        return {"kind": "agent", "agent": {"name": name, "prompt": prompt, "outputSchema": schema}}

    return define_task(name)(definition)


research = agent("research", "Find the code that this feature touches.")
planning = agent("plan", "Write a plan for the feature.")
implement = agent("implement", "Carry out the plan, and answer the last score's criticism.")
scoring = agent(
    "score",
    "Score the work from 0 to 100.",
    {"type": "object", "required": ["overall"], "properties": {"overall": {"type": "number"}}},
)


async def process(inputs: Any, ctx: Context) -> Any:
    feature, target = inputs["feature"], inputs.get("targetQuality", 85)
    findings = await ctx.task(research, {"feature": feature})
    plan = await ctx.task(planning, {"feature": feature, "research": findings})
    answer = await ctx.breakpoint({"question": "Follow this plan?", "plan": plan}, label="plan")
    if not answer["approved"]:
        return {"success": False, "reason": answer.get("feedback")}

    rounds, score = 0, {"overall": 0}
    while rounds < inputs.get("maxIterations", 5) and score["overall"] < target:
        rounds += 1
        work = await ctx.task(implement, {"plan": plan, "round": rounds, "lastScore": score})
        score = await ctx.task(scoring, {"work": work})
        ctx.log(f"Round {rounds} scored {score['overall']} of {target}")

    answer = await ctx.breakpoint(f"It scores {score['overall']}. Merge?", label="merge")
    success = answer["approved"] and score["overall"] >= target
    return {"success": success, "iterations": rounds, "quality": score["overall"]}
