BIN := .venv/bin

.PHONY: demo test test-agents test-more-agents accuracy bench soak setup

demo: setup
	@$(BIN)/babysit demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n 6 --dist worksteal -rs

test-agents: setup
	scripts/install-sdk
	scripts/test-agents five

test-more-agents: setup
	scripts/test-agents more

accuracy: setup
	$(BIN)/python -m benchmarks.accuracy

bench: setup
	$(BIN)/python -m benchmarks.snapshot
	$(BIN)/python -m benchmarks.fleet
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.recovery
	$(BIN)/python -m benchmarks.worst_screens
	$(BIN)/python -m benchmarks.wrapper
	scripts/install-sdk
	$(BIN)/python -m benchmarks.orchestration

soak: setup
	$(BIN)/python -m benchmarks.soak

setup:
	@scripts/setup
