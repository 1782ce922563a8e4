# make build [RECIPE= SOURCE= OUT= ENDPOINT= BUDGET= LIMIT= CONFIG=]; bare, it builds the bundled examples.
PYTHON ?= python3
BIN := .venv/bin
ROWSMITH := $(BIN)/rowsmith

# Values reach the shell as variables, never as command text, so a path may hold spaces, quotes or dollar signs.
VALUES := RECIPE SOURCE OUT ENDPOINT BUDGET LIMIT CONFIG REPO
$(foreach name,$(VALUES),$(eval override $(name) := $$(value $(name))))
export $(VALUES)
flag = $(if $($(2)),--$(1) "$$$(2)")
switch = $(if $(filter 1 yes true,$($(2))),--$(1))
FOLDER := $(if $(OUT),"$$OUT","build/$${RECIPE:-knowledge-qa}")
RECIPES := $(if $(RECIPE),"$$RECIPE",$(if $(SOURCE)$(OUT)$(ENDPOINT)$(CONFIG),knowledge-qa,knowledge-qa medical-sba))

.PHONY: build validate publish reproduce app space test test-slow lint bench

build: .venv/.core $(if $(filter local,$(ENDPOINT)),.venv/.local)
	@for recipe in $(RECIPES); do \
		$(ROWSMITH) build "$$recipe" $(call flag,source,SOURCE) $(call flag,out,OUT) $(call flag,endpoint,ENDPOINT) \
			$(call flag,budget,BUDGET) $(call flag,limit,LIMIT) $(call flag,config,CONFIG) || exit; \
	done

validate: .venv/.core
	@$(ROWSMITH) validate $(if $(OUT),"$$OUT")

publish: .venv/.core
	@$(ROWSMITH) publish $(FOLDER) --repo "$$REPO" $(call switch,public,PUBLIC) $(call switch,dry-run,DRY_RUN)

# REPO names a published release, OUT or RECIPE one of your own; bare, it reproduces the bundled examples.
reproduce: .venv/.core $(if $(REPO)$(OUT)$(RECIPE)$(SOURCE),,build)
	@for release in $(if $(REPO),"$$REPO",$(if $(OUT)$(RECIPE)$(SOURCE),$(FOLDER),build/example/*)); do \
		$(ROWSMITH) reproduce "$$release" $(call flag,source,SOURCE) || exit; \
	done

app: .venv/.app
	@$(ROWSMITH) app $(if $(OUT),"$$OUT")

space: .venv/.core
	@$(ROWSMITH) space --repo "$$REPO" $(call switch,public,PUBLIC)

test: .venv/.dev
	$(BIN)/pytest -q -n auto

test-slow: .venv/.dev .venv/.app .venv/.local .venv/.ray .venv/.train
	$(BIN)/pytest -q -m slow

lint: .venv/.dev .venv/.app
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -qq -e .
	@touch $@

.venv/.%: pyproject.toml .venv/.core
	$(BIN)/pip install -qq -e ".[$*]"
	@touch $@
