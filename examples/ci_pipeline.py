"""Build; lint and test side by side; ask a person if either fails; have an agent review.

Inputs: {"build": COMMAND, "lint": COMMAND, "test": COMMAND}, by default `make` targets.
"""

from typing import Any

from build_and_test import command

from monitor.orchestration import Context, TaskContext, TaskFailed, define_task


@define_task("review")
def review(args: Any, task: TaskContext) -> dict[str, Any]:
    prompt = {"task": "Review the changes on this branch.", "context": args}
    schema = {"required": ["summary"], "properties": {"summary": {"type": "string"}}}
    agent = {"name": "reviewer", "prompt": prompt, "outputSchema": schema}
    return {"kind": "agent", "title": "Review", "agent": agent}


async def process(inputs: Any, ctx: Context) -> Any:
    async def failure(name: str) -> str | None:
        try:
            await ctx.task(command, {"title": name, "line": inputs.get(name, f"make {name}")})
        except TaskFailed as error:
            return error.message
        return None

    await ctx.task(command, {"title": "build", "line": inputs.get("build", "make")})
    failures = [text for text in await ctx.parallel.map(["lint", "test"], failure) if text]
    if failures:
        question = f"{'; '.join(failures)}. Go on?"
        answer = await ctx.breakpoint(question, breakpointId="confirm.quality")
        if not answer["approved"]:
            return {"success": False, "failures": failures}
    reviewed = await ctx.task(review, {"failures": failures})
    return {"success": True, "review": reviewed["summary"]}
