version: "2"
# Each layer has its own queries, and its own package of them.
sql:
  - &layer
    engine: postgresql
    schema: db/migrations
    queries: db/queries/platform
    gen:
      go: &go
        out: internal/platform/platformdb
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        overrides:
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: { import: time, type: Time, pointer: true }
          - db_type: uuid
            go_type: github.com/google/uuid.UUID
  - { <<: *layer, queries: db/queries/practice, gen: { go: { <<: *go, out: internal/practice/practicedb } } }
  - { <<: *layer, queries: db/queries/access, gen: { go: { <<: *go, out: internal/access/accessdb } } }
  - { <<: *layer, queries: db/queries/vault, gen: { go: { <<: *go, out: internal/vault/vaultdb } } }
  - { <<: *layer, queries: db/queries/ingest, gen: { go: { <<: *go, out: internal/ingest/ingestdb } } }
  - { <<: *layer, queries: db/queries/insight, gen: { go: { <<: *go, out: internal/insight/insightdb } } }
  - { <<: *layer, queries: db/queries/outbound, gen: { go: { <<: *go, out: internal/outbound/outbounddb } } }
  - { <<: *layer, queries: db/queries/server, gen: { go: { <<: *go, out: internal/server/serverdb } } }
