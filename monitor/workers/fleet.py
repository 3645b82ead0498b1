"""The one pass that every command shares: observe, classify and track the selected workers."""

from functools import partial

from msgspec.structs import replace

from classifiers import Catalog
from classifiers.states import RESTING
from monitor.config import Config
from monitor.errors import TmuxDownError
from monitor.observe.checkouts import Checkout, Checkouts
from monitor.observe.observer import Observation, Observer, observe_now
from monitor.observe.wrapped import observe_commands
from monitor.support.clock import Clock, Now
from monitor.tmux.client import Tmux
from monitor.tmux.panes import Pane, list_panes
from monitor.workers.discovery import Discovery
from monitor.workers.record import Record
from monitor.workers.selection import Selection
from monitor.workers.store import RecordStore
from monitor.workers.tracking import track, track_command, track_gone
from monitor.workers.worker import Identity, Worker, assess, assess_command

_ASK_GIT_AT_REST = 60.0
_ASK_GIT = 300.0


class Fleet:
    def __init__(
        self,
        tmux: Tmux,
        selection: Selection,
        config: Config,
        catalog: Catalog,
        clock: Clock,
        *,
        saving: bool = False,
        take_over: bool = False,
    ) -> None:
        """Only a fleet that is `saving` writes anything. For `take_over`, see `Roster`."""
        self.tmux, self.config, self.catalog, self.clock = tmux, config, catalog, clock
        self.records = RecordStore(tmux.socket, clock, saving=saving)
        self.discovery = Discovery(
            selection, tmux, catalog, self.records.saved(), take_over=take_over
        )
        self.server: str | None = None  # the one that answered last
        self._checkouts = Checkouts()
        self._commands: dict[str, Worker] = {}

    def close(self) -> None:
        self._checkouts.close()

    def look(self, *, thorough: bool = False, panes: list[Pane] | None = None) -> list[Worker]:
        """Every worker as it is now. Only a `thorough` look waits for git's latest word."""
        now = self.clock.now()
        if panes is None:
            panes = list_panes(self.tmux) if self.discovery.selection.needs_tmux else []
        self.server = panes[0].server if panes else None
        tracked = []
        self.discovery.begin(panes)
        earlier = set(self.discovery.identities)
        for identity, seen in self.discovery.call(panes, now):
            if record := self._track(identity, seen, now):
                tracked.append((identity, record, seen))
        for key in earlier - self.discovery.identities.keys():
            self.forget(key)
        if thorough:
            for identity, record, _ in tracked:
                self._checkout(identity, record, now, thorough)
            self._checkouts.wait()
        workers = [
            assess(
                replace(identity, checkout=self._checkout(identity, record, now, thorough)),
                record,
                seen,
                self.config.after,
                now,
            )
            for identity, record, seen in tracked
        ]
        self._checkouts.keep_only({worker.folder for worker in workers})
        return workers + self.look_at_commands()

    def look_even_if_down(self, *, thorough: bool = False) -> list[Worker]:
        """`look`, with a server that is not running taken to have no panes."""
        try:
            return self.look(thorough=thorough)
        except TmuxDownError:
            return self.look(panes=[])

    def look_at_commands(self) -> list[Worker]:
        now, selection, workers = self.clock.now(), self.discovery.selection, []
        for command in observe_commands(selection.commands, selection.running_commands):
            record = self.records.update(
                command.key, partial(track_command, command=command, now=now)
            )
            workers.append(assess_command(command, record, now))
        found = {worker.name: worker for worker in workers}
        # One that was pruned stays as it was last seen.
        self._commands = {
            id_: last for id_, last in self._commands.items() if id_ in selection.commands
        } | found
        return list(self._commands.values())

    def look_now(self, pane: Pane) -> Observation | None:
        """One pane at this instant. Any thread may call this."""
        return observe_now(self.tmux, self.catalog, pane, self.clock.now())

    def count_other_agents(self) -> int:
        """The agents on this server, whatever the selection."""
        panes = [pane for pane in list_panes(self.tmux) if pane.id != self.tmux.own_pane]
        observed = Observer(self.tmux, self.catalog).observe(panes, self.clock.now())
        return sum(seen.agent is not None for seen in observed.values())

    def forget(self, key: str) -> None:
        self.discovery.forget(key)
        self.records.forget(key)

    def _track(self, identity: Identity, seen: Observation | None, now: Now) -> Record | None:
        known = None if seen else self.records.get(identity.key)

        def change(before: Record | None) -> Record:
            if seen:
                after = track(before, seen, now)
            else:
                assert known
                after = track_gone(before or known, now)
            return after if after.name == identity.name else replace(after, name=identity.name)

        return self.records.update(identity.key, change) if seen or known else None

    def _checkout(
        self, identity: Identity, record: Record, now: Now, thorough: bool
    ) -> Checkout | None:
        if thorough:
            not_before = now.awake
        elif record.state in RESTING:
            deadline = record.since + self.config.after.uncommitted
            passed = deadline if deadline <= now.awake else record.since
            not_before = max(passed, now.awake - _ASK_GIT_AT_REST)
        else:
            not_before = now.awake - _ASK_GIT
        folder = identity.folder(record)
        return self._checkouts.get(folder, not_before, now.awake, of_ao=identity.ao is not None)
