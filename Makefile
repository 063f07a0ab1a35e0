BIN := .venv/bin
PACKAGES := core ingest models store alerts worker dashboard cli

# mypy needs the packages under a folder named moodvane, as they are once installed.
types:
	mkdir -p .cache/types/moodvane
	for package in $(PACKAGES); do ln -sfn ../../../$$package .cache/types/moodvane/$$package; done
	MYPYPATH=.cache/types $(BIN)/mypy $(PACKAGES:%=-p moodvane.%)
