import pytest

from tests.agents.launch import Agent
from tests.agents.model import Model
from tests.ci.conftest import github, worktree  # noqa: F401


@pytest.fixture
def model():
    model = Model()
    yield model
    model.close()


@pytest.fixture
def launch(stage, model, repository, configure):
    configure()
    started = []

    def start(install, *arguments, folder=repository, **options):
        started.append(agent := Agent(stage, model, install, folder, **options))
        agent.start(*arguments)
        return agent

    yield start
    for agent in started:
        print(agent.screen)
        agent.kill()
