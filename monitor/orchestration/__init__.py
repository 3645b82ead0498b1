"""Journaled workflows. A process imports what it needs from here; docs/processes.md explains it."""

from monitor.orchestration.context import BreakpointResult, Context, Task, TaskContext, define_task
from monitor.orchestration.errors import TaskFailed

__all__ = ["BreakpointResult", "Context", "Task", "TaskContext", "TaskFailed", "define_task"]
