version: "2"

run:
  build-tags: [host]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [hostfit.dev]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gochecknoinits
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    # Closing what was only read, and printing to a terminal.
    presets: [std-error-handling]

  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {begin: false}
      benchmark: {begin: false}
      tb: {begin: false}

    # Imports point down: cmd, agent, tuning, hostpaths.
    depguard:
      rules:
        product:
          files: ["${base-path}/cmd/**", "${base-path}/agent/**", "${base-path}/tuning/**", "${base-path}/hostpaths/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: hostfit runs no external program}
            - {pkg: hostfit.dev/hostfit/test, desc: test code stays out of the product}
            - {pkg: k8s.io/client-go/kubernetes, desc: the full clientset costs memory on every node}
            - {pkg: k8s.io/client-go/informers, desc: it links the full clientset}
            - {pkg: k8s.io/client-go/discovery, desc: it links every API type}
            - {pkg: k8s.io/cli-runtime, desc: it links the full clientset}
            - {pkg: sigs.k8s.io/controller-runtime, desc: it links the full clientset}
        agent:
          files: ["${base-path}/agent/**"]
          deny:
            - {pkg: hostfit.dev/hostfit/cmd, desc: agent knows nothing of the command line}
        nfd:
          files: [$all, "!${base-path}/cmd/hostfit/*", "!${base-path}/agent/nfd/**"]
          deny:
            - {pkg: hostfit.dev/hostfit/agent/nfd, desc: only cmd/hostfit plugs NFD compatibility in}
        tuning:
          files: ["${base-path}/tuning/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: tuning works without a cluster}
            - {pkg: hostfit.dev/hostfit/agent, desc: tuning lies below agent}
            - {pkg: hostfit.dev/hostfit/cmd, desc: tuning knows nothing of the command line}
            - {pkg: hostfit.dev/hostfit/deploy, desc: tuning works without a cluster}
        hostpaths:
          list-mode: lax
          files: ["${base-path}/hostpaths/**"]
          allow: [hostfit.dev/hostfit/hostpaths]
          deny:
            - {pkg: hostfit.dev/hostfit, desc: hostpaths knows nothing of the rest}
            - {pkg: k8s.io/client-go, desc: hostpaths works without a cluster}
        deploy:
          files: ["${base-path}/deploy/**", "!$test"]
          deny:
            - {pkg: hostfit.dev/hostfit, desc: deploy holds no logic}
