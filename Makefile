PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
FOLDERS := reference fast verify reports

.PHONY: report test lint clean

report: $(READY)
	$(BIN)/dirtyowl report --out reports/html

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# mypy cannot follow the package-dir mapping, so it reads the folders through links.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/types/dirtyowl
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/types/dirtyowl/$$folder; done
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p dirtyowl

$(READY): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

clean:
	rm -rf .venv build dist reports/html *.egg-info
