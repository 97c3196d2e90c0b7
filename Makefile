# Each goal first installs what it needs and the machine lacks.
.PHONY: build demo test test-c test-web lint format bench clean
.NOTPARALLEL:

build:
	@scripts/setup.sh build
	@cmake --preset release --log-level=WARNING >/dev/null
	@cmake --build build

demo: build
	build/gpulap demo

test: test-c test-web

test-c:
	@scripts/setup.sh test
	@cmake --preset asan --log-level=WARNING >/dev/null
	cmake --build build-asan --target unit_tests
	ctest --test-dir build-asan --output-on-failure -j 2

test-web: build
	@scripts/setup.sh test
	npx vitest run

lint:
	@scripts/setup.sh lint
	scripts/lint.sh

format:
	@scripts/setup.sh lint
	scripts/lint.sh --fix-format

# `make bench ONLY=probe` runs one folder of bench/.
bench: build
	@scripts/setup.sh bench
	bench/run.sh $(ONLY)

clean:
	rm -rf build build-*
