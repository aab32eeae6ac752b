# Every target needs only Go and make, and fetches other programs once into the user's cache, unless its line says more.

export CGO_ENABLED := 0
export RAPID_SEED  ?= 1
# The linter caches findings with their paths, so a cache shared with another checkout reports that one's files.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache

VERSION := $(shell sed -n 's/^appVersion: //p' deploy/chart/Chart.yaml)
IMAGE   ?= hostfit:$(VERSION)
ARCHES  ?= amd64 arm64

tool = "$$(go run ./test/harness/tools/which $(1))"

.PHONY: help build test test-host demo bench generate lint image dist
.DELETE_ON_ERROR:

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/hostfit and bin/hostfit-controller.
	go build -o bin/ ./cmd/hostfit ./cmd/hostfit-controller

# Go would reuse a result although the binary that the test builds and runs has changed, hence -count=1.
# The suites that take longest spend much of it waiting, so they start first and run beside the others.
test: ## Run the tests, those on a real control plane included.
	go test -count=1 -timeout 30m -p 4 ./test/fleet ./test/e2e ./test/commands ./... $(ARGS)

# Each package runs a guest, which keeps one core busy when it is emulated.
test-host: ## Run the tests on a real kernel in QEMU. Needs root and the Debian packages named in .ci/run.
	go test -tags host -count=1 -timeout 150m -p 2 -v ./test/host/... $(ARGS)

demo: ## Show three made-up hosts on a real control plane. With STAY=1 it stays up to play with.
	@go run ./test/demo $(if $(STAY),-stay)

bench: ## Measure hostfit beside its peers.
	go run ./test/bench $(ARGS)

generate: ## Make the CRDs from agent/api, and deploy/hostfit.yaml from the chart.
	"$$(go -C test/harness/generate tool -n controller-gen)" crd paths=./agent/api output:dir=deploy/chart/definitions
	"$$(go -C test/harness/generate tool -n controller-gen)" crd paths=./agent/nfd/rule output:dir=deploy/chart/nfd
	"$$(go -C test/harness/generate tool -n controller-gen)" crd paths=./agent/topology/nrt output:dir=deploy/chart/topology
	cp agent/nfd/prefixes.txt deploy/chart/nfd
	sed -e '1i # Made from values.yaml by `make generate`, for the template hostfit.fillValues.' -e '/^ *\(#.*\)\?$$/d' deploy/chart/values.yaml >deploy/chart/defaults.yaml
	@mkdir -p bin
	echo '# Made from deploy/chart by `make generate`.' >bin/hostfit.yaml
	$(call tool,helm) template hostfit deploy/chart --namespace hostfit --set createNamespace=true >>bin/hostfit.yaml
	mv bin/hostfit.yaml deploy/hostfit.yaml

lint: ## Check all Go code and the chart.
	go vet -tags host ./...
	$(call tool,golangci-lint) run
	linter=$(call tool,golangci-lint) && for module in test/harness/etcd test/harness/generate; do \
		(cd $$module && go vet ./... && "$$linter" run) || exit; \
	done
	$(call tool,helm) lint --strict --quiet deploy/chart

image: ## Build IMAGE from the Dockerfile. Needs Docker.
	docker build --build-arg VERSION=$(VERSION) --tag $(IMAGE) .

dist: ## Build a release into dist: binaries, kubectl plugins, image archives, the chart and the plain manifest.
	rm -rf dist
	$(MAKE) $(ARCHES:%=dist-%)
	$(call tool,helm) package deploy/chart --destination dist
	cp deploy/hostfit.yaml dist
	cd dist && sha256sum * >SHA256SUMS

dist-%:
	GOOS=linux GOARCH=$* go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/hostfit-linux-$* ./cmd/hostfit
	GOOS=linux GOARCH=$* go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/hostfit-controller-linux-$* ./cmd/hostfit-controller
	tar --create --gzip --file dist/kubectl-hostfit-linux-$*.tar.gz --owner=0 --group=0 \
		--transform 's,^dist/.*,kubectl-hostfit,' dist/hostfit-linux-$* LICENSE
	go -C test/harness/generate run ./image -arch $* -version $(VERSION) -tag $(IMAGE) \
		-binary ../../../dist/hostfit-linux-$* -controller ../../../dist/hostfit-controller-linux-$* \
		-license ../../../LICENSE -o ../../../dist/hostfit-image-linux-$*.tar
