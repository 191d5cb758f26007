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
    - depguard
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
    # A layer imports only those listed before it. Tests may import anything.
    depguard:
      rules:
        call:
          files: ["**/internal/call/**", "!$test"]
          <<: &layer
            list-mode: lax
            deny: [{ pkg: callvault/, desc: it is not among the layers that this one may use }]
          allow: [&call callvault/internal/call]
        platform:
          <<: *layer
          files: ["**/internal/platform/**", "!$test"]
          allow: [&platform callvault/internal/platform, callvault/db$]
        practice:
          <<: *layer
          files: ["**/internal/practice/**", "!$test"]
          allow: [*call, *platform, &practice callvault/internal/practice]
        access:
          <<: *layer
          files: ["**/internal/access/**", "!$test"]
          allow: [*call, *platform, *practice, &access callvault/internal/access]
        # The vault knows nothing of calls, but masks phone numbers in the errors that it stores.
        vault:
          <<: *layer
          files: ["**/internal/vault/**", "!$test"]
          allow: [callvault/internal/call/phone, *platform, *practice, *access, &vault callvault/internal/vault]
        provider:
          <<: *layer
          files: ["**/internal/provider/**", "!$test"]
          allow: [*call, *platform, *practice, *access, *vault, &provider callvault/internal/provider]
        ingest:
          <<: *layer
          files: ["**/internal/ingest/**", "!$test"]
          allow: [*call, *platform, *practice, *access, *vault, *provider, &ingest callvault/internal/ingest]
        insight:
          <<: *layer
          files: ["**/internal/insight/**", "!$test"]
          allow: [*call, *platform, *practice, *access, *vault, *provider, *ingest, &insight callvault/internal/insight]
        outbound:
          <<: *layer
          files: ["**/internal/outbound/**", "!$test"]
          allow: [*call, *platform, *practice, *access, *vault, *provider, *ingest, *insight, &outbound callvault/internal/outbound]
        server:
          <<: *layer
          files: ["**/internal/server/**", "**/web/**", "!$test"]
          allow: [*call, *platform, *practice, *access, *vault, *provider, *ingest, *insight, *outbound, &server callvault/internal/server, callvault/web]
        # A simulator that shared an adapter's code would share its mistakes.
        sim:
          <<: *layer
          files: ["**/internal/sim/**", "!$test"]
          allow: [*call, *platform, *practice, callvault/internal/provider$, callvault/internal/provider/calllog, callvault/internal/sim]
        testkit:
          files: ["$all", "!$test", "!**/internal/testkit/**", "!**/bench/**", "!**/scripts/**"]
          deny: [{ pkg: callvault/internal/testkit, desc: it is only for tests }]
        # A layer's queries are its own. Other layers call the package that owns the thing.
        platformdb:
          files: ["$all", "!$test", "!**/internal/platform/**"]
          deny: [{ pkg: callvault/internal/platform/platformdb }]
        practicedb:
          files: ["$all", "!$test", "!**/internal/practice/**"]
          deny: [{ pkg: callvault/internal/practice/practicedb }]
        accessdb:
          files: ["$all", "!$test", "!**/internal/access/**"]
          deny: [{ pkg: callvault/internal/access/accessdb }]
        vaultdb:
          files: ["$all", "!$test", "!**/internal/vault/**"]
          deny: [{ pkg: callvault/internal/vault/vaultdb }]
        ingestdb:
          files: ["$all", "!$test", "!**/internal/ingest/**"]
          deny: [{ pkg: callvault/internal/ingest/ingestdb }]
        insightdb:
          files: ["$all", "!$test", "!**/internal/insight/**"]
          deny: [{ pkg: callvault/internal/insight/insightdb }]
        outbounddb:
          files: ["$all", "!$test", "!**/internal/outbound/**"]
          deny: [{ pkg: callvault/internal/outbound/outbounddb }]
        # Handlers call no query, not even the server's.
        serverdb:
          files: ["$all", "!$test", "!**/internal/server/once/**", "!**/internal/server/settings/setup/**"]
          deny: [{ pkg: callvault/internal/server/serverdb }]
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
