PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALLED := .venv/.installed
REPRODUCE = $(BIN)/python run.py out_dir=results hydra/launcher=joblib +experiment=

similarity := fashion_pairs synthetic_grid synthetic_spread synthetic_rate
divergence := hyperlex sick snli go wordnet hepth citation_small direction_weight \
	role_ablation role_learning_rate
crossmodal := faces wikipedia mfeat solver_stability
margin := margin margin_kkt margin_mnist
best := hyperlex_best go_best wordnet_best citation_best recipe_ablation
place := texeval mesh
match := matching linking dedupe precision reviewing
finetune := finetune texeval_best mesh_best matching_best
robustness := robustness
GROUPS := $(addprefix reproduce-,similarity divergence crossmodal margin best place match \
	finetune robustness)

.PHONY: help install quick test lint bench report reproduce $(GROUPS)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z%-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## Create .venv and install pairlab with its test tools

$(INSTALLED): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e '.[$(EXTRAS)]'
	touch $@

quick: install ## A small run of each paper, and of place, match and dedupe; downloads no data set
	$(BIN)/python scripts/quick.py

test: install ## Run the tests; those that need a missing data set skip
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: install ## Run ruff, mypy and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: install ## Measure speed and memory beside the peers, into results/benchmarks.md
	$(BIN)/pip install --quiet -e '.[bench]'
	$(BIN)/python scripts/bench.py

report: install ## Redraw results/: tables, figures, CLAIMS.md and report.html
	$(BIN)/pairlab report results

reproduce: $(GROUPS) ## Everything in results/; docs/results.md lists its parts, such as reproduce-margin

$(GROUPS): reproduce-%: install
	failed=0; for name in $($*) checks; do $(REPRODUCE)$$name || failed=1; done; \
	$(BIN)/pairlab report results; exit $$failed
