PYTHON ?= python$(shell cat .python-version)
SWEEP ?= default
BIN := .venv/bin
INSTALLED := .venv/.installed

# `mlflow ui` is not our entry point, so it has to be told here.
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_MODEL_CATALOG_URI :=
export MLFLOW_DISABLE_AGENT_HINT := true
# Read by the shell from the environment, so that a path with spaces or quotes stays one word.
export DATA

.PHONY: help install sweep submit cluster cluster-stop ui test lint bench

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## .venv with the project and its tools

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,video]'
	touch $@

sweep: install ## run an experiment: [SWEEP=name] [DATA=path] [ARGS="key=value ..."]
	@set -f; $(BIN)/acton sweep $(SWEEP) $${DATA:+"data=$$DATA"} $(ARGS)

submit: install ## the same as a job on a Ray cluster: [ADDRESS=http://head:8265]
	@set -f; $(BIN)/acton submit $(SWEEP) $${DATA:+"data=$$DATA"} $(if $(ADDRESS),--address $(ADDRESS)) $(ARGS)

cluster: install ## start a Ray head and an MLflow server on loopback
	@$(BIN)/acton cluster start $(ARGS)

cluster-stop: install ## stop just those
	@$(BIN)/acton cluster stop

ui: install ## browse the runs, at the link that a sweep prints
	MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false $(BIN)/mlflow ui --workers 1 $(ARGS)

# Two workers' idle OpenMP threads would spin against each other.
test: install ## run the tests
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install ## ruff, mypy and the import contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: install ## speed and memory, as ratios within one run: [ARGS="job ..."]
	$(BIN)/python -m benchmarks $(ARGS)
