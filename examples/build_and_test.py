"""Build, then test. Inputs: {"build": COMMAND, "test": COMMAND}, by default `make` targets."""

from typing import Any

from monitor.orchestration import Context, TaskContext, define_task


@define_task("command")
def command(args: Any, task: TaskContext) -> dict[str, Any]:
    shell = {"command": args["line"], "timeout": 600_000}
    return {"kind": "shell", "title": args["title"], "shell": shell}


async def process(inputs: Any, ctx: Context) -> Any:
    built = await ctx.task(command, {"title": "Build", "line": inputs.get("build", "make")})
    tested = await ctx.task(command, {"title": "Test", "line": inputs.get("test", "make test")})
    return {"success": built["success"] and tested["success"], "build": built, "tests": tested}
