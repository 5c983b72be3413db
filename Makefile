TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
LECTERN := $(TARGET)/release/lectern
PYTHON := .venv/bin/python
VIEWER := crates/lectern-plot
PAGE := crates/lectern-web/page
# Where the program looks for the browser's files: ../share from its own folder, as in a wheel.
WEB := $(TARGET)/share/lectern/web
# The tests of one file share its browser or server, so they go to one process.
PYTEST := $(PYTHON) -m pytest --numprocesses logical --maxprocesses 4 --dist loadfile
export LECTERN

# Homebrew keeps OpenBLAS off pkg-config's path.
ifneq ($(shell command -v brew),)
export PKG_CONFIG_PATH := $(shell brew --prefix)/opt/openblas/lib/pkgconfig:$(PKG_CONFIG_PATH)
endif

.PHONY: run build web site test test-faer lint bench bench-browser bench-numba bench-nbgrader reference

run: build
	$(LECTERN) run scripts/01_least_squares_and_kernels.rhai

build:
	@tools/setup.sh
	cargo build --release --locked

web: $(PAGE)/node_modules/.package-lock.json
	@tools/setup.sh web
	cargo build --profile web --locked --package lectern-web --lib --target wasm32-unknown-unknown
	cargo run --release --locked --package lectern-web --features pack -- \
	    $(TARGET)/wasm32-unknown-unknown/web/lectern_web.wasm $(WEB)
	npm run --silent --prefix $(PAGE) build
	cp $(PAGE)/dist/*.js $(WEB)

site: build web
	$(LECTERN) site scripts --title "Lectern's lessons" -o $(TARGET)/site

.venv/installed: tests/requirements.txt
	@tools/setup.sh python
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# `cargo test` builds the program too. `build` would compile every crate once more, with other features of `rand`.
test: web .venv/installed
	@tools/setup.sh test
	cargo test --release --workspace --locked
	LECTERN_COMPILE=off cargo test --release --workspace --locked --test engine
	LECTERN_COMPILE=always cargo test --release --workspace --locked --test engine
	$(PYTEST) tests

# The same tests on the other back end, but for those about OpenBLAS itself. It has a folder of its own.
test-faer: web .venv/installed
	@tools/setup.sh test
	cargo test --release --workspace --locked --features lectern/faer --target-dir $(TARGET)/faer
	LECTERN=$(TARGET)/faer/release/lectern LECTERN_WEB=$(WEB) $(PYTEST) tests \
	    --ignore tests/test_openblas.py --deselect tests/test_ulimit.py::test_two_threads_start_both_pools

%/node_modules/.package-lock.json: %/package-lock.json
	@tools/setup.sh npm
	npm ci --prefix $* --no-audit --no-fund

lint: .venv/installed $(VIEWER)/node_modules/.package-lock.json $(PAGE)/node_modules/.package-lock.json
	@tools/setup.sh web
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo clippy --package lectern-web --features pack --locked -- -D warnings
	cargo clippy --package lectern-web --lib --target wasm32-unknown-unknown --locked -- -D warnings
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy --strict --ignore-missing-imports --follow-imports=silent bench tools
	npm run --silent --prefix $(VIEWER) lint
	npm run --silent --prefix $(PAGE) lint

bench: build .venv/installed
	cargo build --release --locked --example timed_fit
	$(PYTHON) -m bench $(ROWS)
	$(if $(ROWS),,$(MAKE) bench-browser)

bench-browser: build web .venv/installed bench/node_modules/.package-lock.json
	$(PYTHON) -m bench.beside_pyodide

bench-numba: build .venv/installed
	$(PYTHON) -m bench.beside_numba

$(TARGET)/nbgrader/bin/nbgrader:
	@tools/setup.sh python
	python3 -m venv $(TARGET)/nbgrader
	$(TARGET)/nbgrader/bin/pip install --quiet --disable-pip-version-check nbgrader==0.9.5 numpy ipykernel

bench-nbgrader: build .venv/installed $(TARGET)/nbgrader/bin/nbgrader
	$(PYTHON) -m bench.beside_nbgrader $(TARGET)/nbgrader

reference: build
	$(LECTERN) reference > docs/reference.md.new
	mv docs/reference.md.new docs/reference.md

.PHONY: notebook notebooks test-evcxr

# Only JupyterLab: a student needs none of the packages that the tests do.
.venv/bin/jupyter-lab:
	@tools/setup.sh python
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check jupyterlab

notebook: build .venv/bin/jupyter-lab
	$(LECTERN) kernel install --prefix .venv
	.venv/bin/jupyter-lab $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB_OPTIONS) notebooks

notebooks: build
	@set -e; for script in $$(cd scripts && find . -name '*.rhai' | sort); do \
	    notebook=notebooks/$${script#./}; notebook=$${notebook%.rhai}.ipynb; \
	    echo "$$notebook"; mkdir -p "$$(dirname "$$notebook")"; \
	    $(LECTERN) export "scripts/$${script#./}" -o "$$notebook"; \
	done

test-evcxr: .venv/installed
	@tools/setup.sh
	test -n "$$RUST_SRC_PATH" || rustup component add rust-src
	cargo install --locked --root target/evcxr evcxr_jupyter@0.22.0
	$(PYTHON) tools/run_evcxr.py target/evcxr/bin/evcxr_jupyter $(EVCXR_OPTIONS)

.PHONY: wheel test-install test-hub

# auditwheel refuses a wheel that needs more than the base system, and tags it with the oldest glibc that will do.
wheel: web .venv/installed
	@tools/setup.sh
	rm -rf dist
	LECTERN_WEB=$(WEB) $(PYTHON) -m pip wheel --verbose --disable-pip-version-check --no-deps --wheel-dir dist/unchecked .
	PATH="$(abspath .venv/bin):$$PATH" $(PYTHON) -m auditwheel repair --wheel-dir dist dist/unchecked/*.whl
	rm -r dist/unchecked

test-install: wheel
	$(PYTHON) -m pytest -v -s tests/check_install.py

test-hub: wheel
	@tools/setup.sh hub
	$(PYTHON) -m pytest -v -s tests/check_hub.py

# Ten minutes for each parser, then every hostile call in place of the sample that `make test` tries.
.PHONY: fuzz
fuzz: build .venv/installed
	tests/fuzz/run $(or $(FUZZ_SECONDS),600) $(or $(FUZZ_TARGETS),lowering compiled cells csv notebook tex)
	LECTERN_HOSTILE=all $(PYTHON) -m pytest tests/test_hostile.py
