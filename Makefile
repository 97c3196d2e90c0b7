# Each goal first installs what it needs and the machine lacks.
.PHONY: build demo install uninstall package lint format bench fuzz abuse clean
.PHONY: test test-c test-threads test-commands test-native test-web test-godot test-spark test-install test-arm
.PHONY: npm-package test-npm test-windows
.NOTPARALLEL:

PREFIX ?= /usr/local
CONFIGURE_RELEASE = cmake --preset release --log-level=WARNING >/dev/null
VITEST = npx vitest run --project shared --project alone
CONFIGURE_ASAN = cmake --preset asan --log-level=WARNING >/dev/null
CONFIGURE_TSAN = $(CONFIGURE_ASAN) -B build-tsan -DLAP_SANITIZERS=thread

build:
	@scripts/setup.sh build
	@$(CONFIGURE_RELEASE)
	@cmake --build build

demo: build
	build/gpulap demo

install:
	@scripts/setup.sh install
	@$(MAKE) --no-print-directory build
	cmake --install build --prefix "$(PREFIX)" >/dev/null
	@cp build/install_manifest.txt build/installed_files.txt
	@if [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then ldconfig; fi

# Removes what the last `make install` put in place.
uninstall:
	sed 's|^|$(DESTDIR)|' build/installed_files.txt | xargs -d '\n' rm -f

package: npm-package
	@cmake --build build --target package godot_zip

npm-package:
	@scripts/setup.sh package
	@$(MAKE) --no-print-directory build
	@cmake --build build --target npm_package
	npm pack --ignore-scripts --silent --pack-destination build/packages

test: test-c test-threads test-commands test-native test-web test-npm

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

test-commands: build
	@scripts/setup.sh test
	$(VITEST) tests/commands/

test-native: build
	@scripts/setup.sh test
	@$(CONFIGURE_RELEASE)
	@cmake --build build --target native_programs npm_package
	@$(CONFIGURE_ASAN) && cmake --build build-asan --target gpu_guests
	@$(CONFIGURE_TSAN) && cmake --build build-tsan --target gpu_guests
	$(VITEST) tests/native/ tests/promises/ tests/abuse/

# Not part of `test`, as it fetches Godot.
test-godot: build
	@scripts/setup.sh test-godot
	@cmake --build build --target godot_zip
	@scripts/godot.sh --version
	$(VITEST) tests/godot/

# Not part of `test`, as it needs mount namespaces, which many containers forbid.
# ONLY=native leaves out the npm package, whose install from a git URL takes minutes.
test-install: package
	@scripts/setup.sh test-install
	$(VITEST) --no-file-parallelism tests/install/$(ONLY)

test-arm: build
	@scripts/setup.sh test-arm
	scripts/test-arm.sh

# Not part of `test`, as it fetches Spark and Java.
test-spark: build
	@scripts/setup.sh test-spark
	$(VITEST) tests/spark/

test-web: build
	@scripts/setup.sh test
	@cmake --build build --target fake_nvml npm_package
	$(VITEST) tests/web/

# The command's tests once more, with the npm package's command.
test-npm: build
	@scripts/setup.sh test
	@cmake --build build --target npm_package fake_nvml
	npx vitest run --project npm

# Not part of `test`, as it fetches Wine and MinGW.
test-windows: build
	@scripts/setup.sh test-windows
	@cmake --build build --target npm_package windows_libraries
	@cmake --build build/windows --target sdk_scenes sdk_shared_scenes
	@$(CONFIGURE_ASAN) && cmake --build build-asan --target sdk_test sdk_threads_test
	$(VITEST) tests/windows/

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

# The tests of tests/abuse in full, which takes half an hour. `make abuse ONLY=kills` runs one file.
abuse: build
	@scripts/setup.sh test
	@cmake --build build --target native_programs
	ABUSE=1 $(VITEST) tests/abuse/$(ONLY)

# `make fuzz ONLY=wgsl SECONDS_EACH=60` runs one target of tests/fuzz for a minute.
SECONDS_EACH ?= 600
fuzz:
	@scripts/setup.sh test
	scripts/fuzz.sh $(SECONDS_EACH) $(ONLY)

clean:
	rm -rf build build-*
