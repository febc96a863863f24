GO ?= go
GOLANGCI_LINT ?= golangci-lint
# TESTFLAGS go to `go test`, as in: make test TESTFLAGS=-race
TESTFLAGS ?=
# Every build tag in the project, so that vet sees all the code. .golangci.yml has the same list.
TAGS := conformance,bench
# `make properties` takes 6,000 seeds from FIRST_SEED on.
FIRST_SEED ?= 6000
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build example install test lint properties conformance bench dist clean

build: ## Build bin/speclint
	$(GO) build -o bin/ ./cmd/speclint

example: build ## Lint the example chart. It has an error, so exit status 1 is success here.
	bin/speclint examples/charts -i examples/clusters/prod.yaml; [ $$? = 1 ]

install: ## Install speclint in Go's bin directory
	$(GO) install ./cmd/speclint

test: ## Run the tests
	$(GO) test $(TESTFLAGS) ./...

lint: ## Run go vet and golangci-lint
	$(GO) vet -tags $(TAGS) ./...
	$(GOLANGCI_LINT) run ./...

properties: ## Run the property tests on many new seeds, as in: make properties FIRST_SEED=12000
	$(GO) test -count=1 -timeout 2h ./lint/internal/conformance -run TestCheckerProperties -first-seed $(FIRST_SEED) -seeds 6000
	$(GO) test -count=1 -timeout 1h ./lint/internal/scenario -run TestShortcuts -first-seed $(FIRST_SEED) -seeds 6000
	$(GO) test -count=1 -timeout 1h ./lint -run TestEveryCheckedFix -first-fix-seed $(FIRST_SEED) -fix-seeds 1000

conformance: ## Play the cases on a real control plane and on Karpenter, whose programs must be on PATH
	$(GO) test -tags conformance -count=1 -timeout 3h -v ./lint/internal/conformance $(TESTFLAGS)
	$(GO) test -tags conformance -count=1 -v -run TestAgreesWithHelmfile ./render

bench: build ## Compare with the linters on PATH, as in: make bench BENCHFLAGS="-rows ^charts"
	$(GO) test -tags bench -count=1 -timeout 2h -v ./internal/bench -args $(BENCHFLAGS)

dist: ## Build release archives and checksums in dist/, as in: make dist PLATFORMS=linux/amd64
	GO=$(GO) bash scripts/dist.sh $(PLATFORMS)

clean: ## Remove what was built
	rm -rf bin dist
