PYTHON ?= python$(shell cat .python-version)
SWEEP ?= default
BIN := .venv/bin
INSTALLED := .venv/.installed
SERVERS := .venv/servers

# The build of torch, such as cu126 or cpu; empty for PyPI's. $(INSTALLED) holds the last choice.
INSTALLED_TORCH := $(shell cat $(INSTALLED) 2>/dev/null)
TORCH ?= $(INSTALLED_TORCH)
TORCH_INDEX ?= https://download.pytorch.org/whl/$(TORCH)
TORCH_BUILD := $(if $(TORCH),--extra-index-url $(TORCH_INDEX) $(shell grep '^torch==' constraints.txt)+$(TORCH))
ifneq ($(filter-out cpu cu1%,$(TORCH)),)
$(error TORCH=$(TORCH): expected cpu, or a CUDA build such as cu126)
endif

# `mlflow ui` is not our entry point, so it has to be told here.
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_MODEL_CATALOG_URI :=
export MLFLOW_DISABLE_AGENT_HINT := true
# Read by the shell from the environment, so that a path with spaces or quotes stays one word.
export DATA

.PHONY: help install sweep submit cluster cluster-stop ui test test-slow test-hosts test-viewers test-blender lint bench docs

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## .venv with the project and its tools: [TORCH=cu126|cpu]

ifneq ($(TORCH),$(INSTALLED_TORCH))
.PHONY: $(INSTALLED)
# Two builds' CUDA libraries write to the same folders, and pip would take any build for the plain version.
REMOVE_TORCH := rm -f $(INSTALLED); $(BIN)/pip uninstall --quiet --quiet --yes torch \
  $$($(BIN)/pip freeze | grep -Eo '^(nvidia-|cuda-|triton)[^= ]*')
endif

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(REMOVE_TORCH)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,server,video]' $(TORCH_BUILD)
	echo $(TORCH) > $@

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

test-slow: install ## jobs on a local cluster, its tutorial, and interrupted sweeps
	OMP_WAIT_POLICY=passive $(BIN)/pytest -m slow $(ARGS)

test-hosts: install $(SERVERS)/bin/weed ## a sweep across five hosts, each a network namespace (Linux)
	PATH="$(abspath $(SERVERS))/bin:$$PATH" unshare --map-root-user --net $(BIN)/pytest tests/platform/separate_hosts.py $(ARGS)

test-viewers: install ## the report under axe-core, in Firefox and in MLflow's viewer
	$(BIN)/pytest tests/report/viewers.py $(ARGS)

test-blender: install ## exchange BVH, GLB and FBX files with Blender, which must be on PATH
	$(BIN)/pytest tests/rigs/against_blender.py $(ARGS)

$(SERVERS)/bin/weed:
	micromamba create --quiet --yes --prefix "$(abspath $(SERVERS))" --channel conda-forge postgresql seaweedfs

lint: install ## ruff, mypy and the import contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: install ## speed and memory, as ratios within one run: [ARGS="job ..."]
	$(BIN)/python -m benchmarks $(ARGS)

docs: install ## renew the generated pages, and build the manual as a site in site/
	$(BIN)/python -m docs.tools.reference
	rm -rf site
	$(BIN)/python -m docs.tools.site site
