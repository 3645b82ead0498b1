BIN := .venv/bin

.PHONY: demo test test-agents bench setup

demo: setup
	@$(BIN)/babysit demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 4

test-agents: setup
	scripts/test-agents

bench: setup
	$(BIN)/python -m benchmarks.snapshot

setup:
	@scripts/setup
