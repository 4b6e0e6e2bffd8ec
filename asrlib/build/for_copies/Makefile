ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
READY := .venv/.ready

.PHONY: book pdf lab scores clean

book: $(READY)
	$(BIN)/asrlib book

pdf: $(READY)
	$(BIN)/asrlib book --pdf --no-execute

lab: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt "jupyterlab>=4"
	$(BIN)/jupyter lab notebooks

# Scores whatever the chapters ask for and book/scores lacks, and adds it there.
scores: $(READY)
	ASRLIB_STORE=book/scores $(BIN)/asrlib book

clean:
	if [ -e $(READY) ]; then $(BIN)/asrlib chapter --clean; fi
	rm -rf _build

# pip would keep an asrlib of the same version from another commit.
$(READY): requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip uninstall --quiet --quiet --yes asrlib
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement requirements.txt
	$(BIN)/asrlib chapter --generate
	touch $@
