"""The agent profiles of this user: the bundled ones, and those in the config folder."""

from classifiers import Catalog, ProfileError, load_catalog
from monitor.errors import BabysitError
from monitor.support.files import config_folder


def user_catalog() -> Catalog:
    try:
        return load_catalog(config_folder() / "agents")
    except ProfileError as error:
        raise BabysitError(str(error)) from error
