# Each goal first installs what it needs and the machine lacks.
.PHONY: build demo test test-c test-threads test-native test-web test-godot lint format bench clean
.NOTPARALLEL:

CONFIGURE_ASAN = cmake --preset asan --log-level=WARNING >/dev/null
CONFIGURE_TSAN = $(CONFIGURE_ASAN) -B build-tsan -DLAP_SANITIZERS=thread

build:
	@scripts/setup.sh build
	@cmake --preset release --log-level=WARNING >/dev/null
	@cmake --build build

demo: build
	build/gpulap demo

test: test-c test-threads test-native test-web

test-c:
	@scripts/setup.sh test
	@$(CONFIGURE_ASAN)
	cmake --build build-asan --target unit_tests
	ctest --test-dir build-asan --output-on-failure -j 2

test-threads:
	@scripts/setup.sh test
	@$(CONFIGURE_TSAN)
	cmake --build build-tsan --target thread_tests
	ctest --test-dir build-tsan --output-on-failure -R _threads_

test-native: build
	@scripts/setup.sh test
	@cmake --preset release --log-level=WARNING >/dev/null
	@cmake --build build --target native_programs
	@$(CONFIGURE_ASAN) && cmake --build build-asan --target webgpu_guests
	@$(CONFIGURE_TSAN) && cmake --build build-tsan --target webgpu_guests
	npx vitest run --config tests/native/vitest.config.mjs --dir tests/native

# Not part of `test`, as it fetches Godot.
test-godot: build
	@scripts/setup.sh test-godot
	@scripts/godot.sh --version
	npx vitest run --config tests/native/vitest.config.mjs --dir tests/godot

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
