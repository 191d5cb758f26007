VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The linter's makers advise against a tool line in go.mod, which would build it with other dependencies than they tested.
LINTER_VERSION = v2.15.0
LINTER = $(CURDIR)/bin/tools/golangci-lint
# What make test leaves to make test-long.
LONG_TESTS = PlainCountOnMoreSeeds|NothingAcknowledgedIsLost|WithEverySwitchThrown|HistoryAlwaysShowsWhatItsControlsSay|EveryFigureEqualsTheLength

.PHONY: bench build install uninstall dist check-install demo test test-long test-asterisk faults fuzz lint linter generate check-generated help

build: ## Build bin/callvault, one file with everything embedded
	CGO_ENABLED=0 go build -ldflags "-X main.version=$(VERSION)" -o bin/callvault ./cmd/app

# sudo's PATH often has no Go, so "make build && sudo make install" must not need it.
install: ## Install callvault in PREFIX/bin (/usr/local), under DESTDIR if set
	@if command -v go >/dev/null || [ ! -x bin/callvault ]; then $(MAKE) --no-print-directory build; \
	else echo "Go is not on PATH, so bin/callvault is installed as it was last built."; fi
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/callvault "$(DESTDIR)$(PREFIX)/bin/callvault"

uninstall: ## Remove what install put there, and no data
	rm -f "$(DESTDIR)$(PREFIX)/bin/callvault"

dist: ## Write archives, Debian packages and checksums to dist/; PLATFORMS="linux/amd64" makes fewer
	scripts/dist "$(VERSION)" $(PLATFORMS)

check-install: ## Install the last commit from a clone and as a package, run both, and upgrade the first release's package; needs root
	scripts/check-install

demo: build ## Run a six-site practice on throwaway data
	@scripts/need postgres
	bin/callvault demo

# The slowest packages start first, so that they do not end alone.
test: ## Run the tests with the race detector, on real PostgreSQL and Chromium; test-long has the rest
	@scripts/need postgres chromium cc curl openssl
	scripts/test -skip '$(LONG_TESTS)' ./internal/testkit/e2e ./cmd/app ./internal/server ./internal/app/... ./...

test-long: ## Run the long suites: every kind of fault, the providers' odd settings, and the seeded walks
	@scripts/need postgres chromium cc
	scripts/test -run '$(LONG_TESTS)' $$(grep -rlE '^func Test[A-Za-z]*($(LONG_TESTS))' ./cmd ./internal | xargs -n 1 dirname | sort -u)

test-asterisk: ## Place calls on an installed Asterisk, which ASTERISK=PATH may name; RECORD=true replaces the recordings
	@scripts/need postgres
	go test -tags asterisk ./internal/provider/asterisk -count 1 -run RealAsterisk -record=$(or $(RECORD),false)
	go test -tags asterisk ./cmd/app -count 1 -run RealAsterisk

# -mod=mod lets bench/go.mod follow when the product gains a dependency.
bench: ## Measure Callvault beside two baselines; BENCH="-help" lists the flags
	@scripts/need postgres chromium pgbouncer
	cd bench && CGO_ENABLED=0 go build -mod=mod -o ../bin/bench .
	bin/bench $(BENCH)

faults: ## Break running installations 1,000 times, operators' mistakes included; SEED=N gives another run
	@scripts/need postgres
	go test ./internal/testkit/faults -v -count 1 -timeout 3h -run NothingAcknowledgedIsLost -seed $(or $(SEED),1) -faults 1000 -parallel 4

fuzz: ## Fuzz each parser in turn, for FUZZTIME (30s) each
	@for dir in $$(dirname $$(find internal -name fuzz_test.go)); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$dir/fuzz_test.go); do \
			echo "$$dir $$target"; \
			go test ./$$dir -run '^$$' -fuzz "^$$target\$$" -fuzztime $(or $(FUZZTIME),30s) -fuzzminimizetime 20x || exit 1; \
		done; \
	done

lint: linter ## Run go vet and golangci-lint on all code and tests
	go vet ./...
	"$(LINTER)" run ./...
	cd bench && go vet ./... && "$(LINTER)" run ./...

# Built when it is missing or of another version. It reads only code as old as the Go that built it, so use the module's.
linter:
	@go version -m "$(LINTER)" 2>/dev/null | grep -q '^.mod.*[[:space:]]$(LINTER_VERSION)[[:space:]]' || { \
		echo "Building golangci-lint $(LINTER_VERSION) into bin/tools; this is needed only once."; \
		toolchain=$$(go env GOVERSION); GOTOOLCHAIN=$${toolchain%%[ -]*}+auto CGO_ENABLED=0 GOBIN="$(CURDIR)/bin/tools" \
			go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION); }

generate: ## Write the Go code for templates and queries
	scripts/generate

check-generated: ## Fail if generated code is stale, missing or untracked
	scripts/check-generated

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' Makefile
