import pytest

from tests.agents.launch import Agent
from tests.agents.model import Model


@pytest.fixture
def model():
    model = Model()
    yield model
    model.close()


@pytest.fixture
def launch(stage, model, repository, configure):
    configure()
    started = []

    def start(install, *arguments, **options):
        started.append(agent := Agent(stage, model, install, repository, **options))
        agent.start(*arguments)
        return agent

    yield start
    for agent in started:
        print(agent.screen)
        agent.kill()
