"""The tasks that the bundled processes share."""

from typing import Any

from monitor.orchestration import Context, TaskContext, TaskFailed, define_task


@define_task("agent")
def agent(args: Any, task: TaskContext) -> dict[str, Any]:
    schema = {
        "type": "object",
        "required": ["summary"],
        "properties": {"summary": {"type": "string"}},
    }
    prompt = {key: value for key, value in args.items() if key != "title"}
    return {
        "kind": "agent",
        "title": args["title"],
        "agent": {"prompt": prompt, "outputSchema": schema},
    }


@define_task("check")
def check(args: Any, task: TaskContext) -> dict[str, Any]:
    return {"kind": "shell", "title": "Check", "shell": {"timeout": 3_600_000, **args}}


async def failure(ctx: Context, command: str, *args: str) -> Any:
    """How a command failed, or None if it passed."""
    try:
        await ctx.task(check, {"command": command, "args": args})
    except TaskFailed as error:
        return error.data or error.message
    return None


async def until_green(ctx: Context, rounds: int, job: str, command: str, *args: str) -> Any:
    """Give an agent each failure of a command, at most `rounds` times."""
    for done in range(rounds + 1):
        failed = await failure(ctx, command, *args)
        if failed is None or done == rounds:
            break
        await ctx.task(agent, {"title": f"Fix {done + 1}", "task": job, "failure": failed})
    if failed is not None:
        raise TaskFailed("StillFailing", f"{command} still fails after {rounds} rounds", failed)
    return {"success": True, "rounds": done}
