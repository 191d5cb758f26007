version: "2"

run:
  tests: true
  # Wait for another run, such as an editor's, instead of failing.
  allow-serial-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # The output of templ and sqlc is not ours to edit; make check-generated covers it.
    generated: strict
    warn-unused: true

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [callvault]
  exclusions:
    generated: strict

issues:
  # Show every finding, not the first few of each kind.
  max-issues-per-linter: 0
  max-same-issues: 0
