# make build [RECIPE= SOURCE= OUT= ENDPOINT= BUDGET= LIMIT= CONFIG=]; bare, it builds the bundled examples.
PYTHON ?= python3
BIN := .venv/bin
ROWSMITH := $(BIN)/rowsmith

# Values reach the shell as variables, never as command text, so a path may hold spaces, quotes or dollar signs.
VALUES := RECIPE SOURCE OUT ENDPOINT BUDGET LIMIT CONFIG REPO
$(foreach name,$(VALUES),$(eval override $(name) := $$(value $(name))))
export $(VALUES)
flag = $(if $($(2)),--$(1) "$$$(2)")
RECIPES := $(if $(RECIPE),"$$RECIPE",$(if $(SOURCE)$(OUT)$(ENDPOINT)$(CONFIG),knowledge-qa,knowledge-qa medical-sba))

.PHONY: build validate test test-slow lint

build: .venv/.core $(if $(filter local,$(ENDPOINT)),.venv/.local)
	@for recipe in $(RECIPES); do \
		$(ROWSMITH) build "$$recipe" $(call flag,source,SOURCE) $(call flag,out,OUT) $(call flag,endpoint,ENDPOINT) \
			$(call flag,budget,BUDGET) $(call flag,limit,LIMIT) $(call flag,config,CONFIG) || exit; \
	done

validate: .venv/.core
	@$(ROWSMITH) validate $(if $(OUT),"$$OUT")

test: .venv/.dev
	$(BIN)/pytest -q -n auto

test-slow: .venv/.dev .venv/.local
	$(BIN)/pytest -q -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -qq -e .
	@touch $@

.venv/.%: pyproject.toml .venv/.core
	$(BIN)/pip install -qq -e ".[$*]"
	@touch $@
