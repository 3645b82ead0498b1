"""The `breakpoint:` commands."""

import click

from monitor.orchestration import approvals
from monitor.orchestration.cli.common import Options, global_options, pass_options
from monitor.orchestration.errors import RunError
from monitor.orchestration.store import locate
from monitor.orchestration.store.ledger import BREAKPOINT, Effect
from monitor.orchestration.store.run import Run
from monitor.orchestration.store.values import JsonObject, present
from monitor.orchestration.tasks import results


@click.command("breakpoint:approve-rule")
@click.argument("pattern")
@click.option(
    "--action", type=click.Choice([approvals.APPROVE, approvals.NEVER]), default=approvals.APPROVE
)
@click.option("--source", help="Who made the rule.")
@click.option("--note", help="Why it exists.")
@global_options
@pass_options
def approve_rule(
    options: Options, pattern: str, action: str, source: str | None, note: str | None
) -> None:
    """Add or update an approval rule.

    PATTERN is a glob for breakpoint ids, such as confirm.*, perhaps followed by
    (tags contains 'x' AND expert = 'y').
    """
    rules = approvals.edit(
        lambda old: approvals.with_rule(old, pattern, action, source, note), dry_run=options.dry_run
    )
    rule = next(rule for rule in rules if rule["pattern"] == pattern)
    dry = present(dryRun=options.dry_run or None)
    line = {"ruleId": rule["id"], "pattern": pattern, "action": action, "totalRules": len(rules)}
    options.answer({"success": True, "rule": rule, "totalRules": len(rules)} | dry, line | dry)


@click.command("breakpoint:remove-rule")
@click.argument("rule_id", metavar="RULE")
@global_options
@pass_options
def remove_rule(options: Options, rule_id: str) -> None:
    """Remove an approval rule."""
    known = any(rule["id"] == rule_id for rule in approvals.load())
    rules = approvals.edit(
        lambda old: [r for r in old if r["id"] != rule_id], dry_run=options.dry_run or not known
    )
    fields = {"success": known, "ruleId": rule_id, "totalRules": len(rules)} | present(
        dryRun=options.dry_run or None
    )
    options.answer(fields, fields)


@click.command("breakpoint:list-rules")
@global_options
@pass_options
def list_rules(options: Options) -> None:
    """List the approval rules."""
    rules = approvals.load()
    lines = [
        f"- {r['id']} [{r['action']}] {r['pattern']}" + (f" ({r['note']})" if r.get("note") else "")
        for r in rules
    ]
    options.answer({"rules": rules, "count": len(rules)}, {"count": len(rules)}, lines)


@click.command("breakpoint:should-auto-approve")
@click.argument("breakpoint_id", metavar="ID")
@click.option("--tags", default="", metavar="A,B")
@click.option("--expert")
@global_options
@pass_options
def should_auto_approve(
    options: Options, breakpoint_id: str, tags: str, expert: str | None
) -> None:
    """Say what the rules make of a breakpoint."""
    listed = [tag.strip() for tag in tags.split(",")]
    verdict = approvals.verdict(approvals.load(), breakpoint_id, listed, [expert] if expert else [])
    line = {"breakpointId": breakpoint_id} | {
        key: verdict.get(key) for key in ("recommended", "matchedRule", "reason")
    }
    options.answer(verdict, line)


@click.command("breakpoint:history")
@click.option("--breakpoint-id", metavar="ID")
@click.option(
    "--limit", type=click.IntRange(0), default=50, metavar="N", help="At most so many (50)."
)
@global_options
@pass_options
def history(options: Options, breakpoint_id: str | None, limit: int) -> None:
    """List how breakpoints were answered, the latest first."""
    entries: list[JsonObject] = []
    for folder in locate.every(options.folders):
        try:
            run = Run(folder, whole=True)
            answered = (
                e for e in run.ledger.effects.values() if e.kind == BREAKPOINT and e.resolution
            )
            entries += [_entry(run, effect) for effect in answered]
        except RunError as error:
            options.warn(f"{folder} is left out: {error}")
    entries = [entry for entry in entries if breakpoint_id in (None, entry["breakpointId"])]
    entries = sorted(entries, key=lambda entry: entry["resolvedAt"], reverse=True)[:limit]
    lines = [
        "- {resolvedAt} {breakpointId} {word} (runId={runId})".format(
            **entry, word="approved" if entry["approved"] else "rejected"
        )
        for entry in entries
    ]
    options.answer({"entries": entries, "count": len(entries)}, {"count": len(entries)}, lines)


def _entry(run: Run, effect: Effect) -> JsonObject:
    answer = results.outcome(run, effect)
    named = effect.request.get("breakpointId") or approvals.routing(run.definition(effect)).get(
        "breakpointId"
    )
    return {
        "runId": run.id,
        "breakpointId": named or effect.label,
        "effectId": effect.id,
        "status": effect.status.removeprefix("resolved_"),
        "approved": isinstance(answer, dict) and answer["approved"],
        "resolvedAt": effect.resolved_at,
    }
