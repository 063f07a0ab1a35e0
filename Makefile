PYTHON ?= python3
BIN := .venv/bin
PACKAGES := core ingest models store analysis alerts worker api dashboard cli
KAFKA_JARS := .cache/kafka/fetched
SHORT_BENCHMARKS := scoring pipeline topics reading kafka_worker

.PHONY: demo install test lint types browser kafka up bench chaos
.DELETE_ON_ERROR:

# $(call need,PROGRAM,WHAT TO INSTALL) stops with advice if the program is missing.
need = @command -v $(1) >/dev/null || { echo "This needs $(1). Install $(2), then run make again."; exit 1; }

# Its own environment, without torch. Options go in ARGS: make demo ARGS=--no-browser
demo: .venv-demo/installed
	.venv-demo/bin/moodvane demo $(ARGS)

install: .venv/installed

# uv is quicker, but only pip follows a mirror that is set in pip.conf.
.venv/installed: EXTRAS := [mcp,train,bench,dev]
.venv/installed .venv-demo/installed: pyproject.toml
	$(call need,$(PYTHON),Python 3.11 or later)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or later: make PYTHON=python3.12")'
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	test -x $(@D)/bin/uv || $(@D)/bin/pip install --quiet uv
	$(@D)/bin/uv pip install --compile-bytecode --python $(@D)/bin/python --editable '.$(EXTRAS)' \
		|| $(@D)/bin/pip install --editable '.$(EXTRAS)'
	touch $@

# Tests whose server is missing are skipped and say what to install. In CI they fail.
test: install
	$(MAKE) lint types browser $(if $(shell command -v mvn),kafka)
	$(BIN)/pytest -ra $(ARGS)

lint:
	$(BIN)/ruff check
	$(BIN)/ruff format --check

# mypy needs the packages under a folder named moodvane, as they are once installed.
types:
	mkdir -p .cache/types/moodvane
	for package in $(PACKAGES); do ln -sfn ../../../$$package .cache/types/moodvane/$$package; done
	ln -sf ../../../package/__init__.py .cache/types/moodvane/
	MYPYPATH=.cache/types $(BIN)/mypy -p moodvane

browser:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| $(BIN)/playwright install --only-shell chromium \
		|| echo "No browser could be fetched for the dashboard's tests: apt install chromium"

kafka: $(KAFKA_JARS)

$(KAFKA_JARS): tests/cluster/pom.xml
	$(call need,mvn,Java 17 or later and Maven (apt install default-jre-headless maven; brew install maven))
	rm -rf $(@D)
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$(@D)"
	touch $@

bench: install kafka
	for name in $(SHORT_BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name || exit; done

chaos: install kafka
	$(BIN)/python -m benchmarks.chaos $(ARGS)

up: moodvane.toml
	$(call need,docker,Docker with its Compose plugin)
	@umask 077; touch .env; for name in MOODVANE_DASHBOARD_PASSWORD MOODVANE_REDIS_PASSWORD MOODVANE_API_TOKEN; do \
		grep -q "^$$name=" .env || printf '\n%s=%s\n' $$name $$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n') >> .env; \
	done
	docker compose up --build --detach --force-recreate --wait
	@echo "The dashboard is at http://127.0.0.1:8501. Its password and API token are in .env."

moodvane.toml:
	cp cli/moodvane.toml $@
