"""The channels that a config turns on."""

from monitor.config import Config
from monitor.notify import desktop
from monitor.notify.channel import Channel


def configured(config: Config) -> dict[str, Channel]:
    return {"desktop": desktop.send} if config.notify.desktop else {}
