VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: bench build demo test lint generate check-generated help

build: ## Build bin/callvault, one file with everything embedded
	CGO_ENABLED=0 go build -ldflags "-X main.version=$(VERSION)" -o bin/callvault ./cmd/app

demo: build ## Run a six-site practice on throwaway data
	@scripts/need postgres
	bin/callvault demo

test: ## Run every test with the race detector, on real PostgreSQL and Chromium
	@scripts/need postgres chromium cc
	CGO_ENABLED=1 go test -race -timeout 30m ./...

# -mod=mod lets bench/go.mod follow when the product gains a dependency.
bench: ## Measure Callvault beside two baselines; BENCH="-help" lists the flags
	@scripts/need postgres chromium
	cd bench && CGO_ENABLED=0 go build -mod=mod -o ../bin/bench .
	bin/bench $(BENCH)

lint: ## Run go vet and golangci-lint on all code and tests
	go vet ./...
	scripts/tool golangci-lint run ./...
	cd bench && go vet ./... && ../scripts/tool golangci-lint run ./...

generate: ## Write the Go code for templates and queries
	scripts/generate

check-generated: ## Fail if generated code is stale, missing or untracked
	scripts/check-generated

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' Makefile
