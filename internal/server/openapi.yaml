openapi: 3.0.3
info:
  title: Callvault API
  version: "1"
  description: |
    A practice's calls, live and past, and the webhooks that they were made from.

    Times are RFC 3339 and durations are whole seconds. `null` means not known, and never zero.
    A later release may add fields, so ignore those that you do not know.
    `x-least-role` is the lowest role that may use an operation: display, staff, manager or admin.
servers:
  - url: /
security:
  - token: []

paths:
  /api/v1/live:
    get:
      operationId: getLive
      summary: Who is waiting and talking now, by site
      description: A figure that a display link does not show is null.
      x-least-role: display
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
      responses:
        "200":
          description: A row for each site
          content: {application/json: {schema: {$ref: "#/components/schemas/Live"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/staff:
    get:
      operationId: listStaff
      summary: What each member of staff is doing now
      description: Someone who answers for several sites has a row for each. A site whose phone system does not tell has no rows.
      x-least-role: staff
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
      responses:
        "200":
          description: The staff, by site and name
          content: {application/json: {schema: {$ref: "#/components/schemas/Staff"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/calls:
    get:
      operationId: listCalls
      summary: Calls, newest first, including those in progress
      description: Staff get only today's calls, or the last seven days of a caller whose whole number they give.
      x-least-role: staff
      parameters:
        - {name: Callvault-Number, in: header, description: "The same as `number`, and kept out of the address", schema: {type: string}}
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/outcome"
        - $ref: "#/components/parameters/direction"
        - $ref: "#/components/parameters/queue"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/queue_name"
        - $ref: "#/components/parameters/agent_name"
        - $ref: "#/components/parameters/wait_min"
        - $ref: "#/components/parameters/wait_max"
        - $ref: "#/components/parameters/talk_min"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/hours"
        - $ref: "#/components/parameters/weekday"
        - $ref: "#/components/parameters/slot"
        - $ref: "#/components/parameters/unreached"
        - $ref: "#/components/parameters/left_out"
        - $ref: "#/components/parameters/number"
        - $ref: "#/components/parameters/provider_call_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of calls
          content: {application/json: {schema: {$ref: "#/components/schemas/Calls"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/calls/{id}:
    get:
      operationId: getCall
      summary: One call
      x-least-role: staff
      parameters:
        - {name: Callvault-Number, in: header, description: "The caller's whole number, which staff need for a call from the six days before today", schema: {type: string}}
        - {name: id, in: path, required: true, schema: {type: string, format: uuid}}
      responses:
        "200":
          description: The call
          content: {application/json: {schema: {$ref: "#/components/schemas/Call"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/calls.csv:
    get:
      operationId: exportCalls
      summary: Calls as CSV
      x-least-role: manager
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/outcome"
        - $ref: "#/components/parameters/direction"
        - $ref: "#/components/parameters/queue"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/queue_name"
        - $ref: "#/components/parameters/agent_name"
        - $ref: "#/components/parameters/wait_min"
        - $ref: "#/components/parameters/wait_max"
        - $ref: "#/components/parameters/talk_min"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/hours"
        - $ref: "#/components/parameters/weekday"
        - $ref: "#/components/parameters/slot"
        - $ref: "#/components/parameters/unreached"
        - $ref: "#/components/parameters/left_out"
        - $ref: "#/components/parameters/number"
        - $ref: "#/components/parameters/provider_call_id"
      responses:
        "200":
          description: A call's fields and `coverage` as columns. A failure part of the way through cuts the connection.
          headers:
            Callvault-Gaps: {description: Days on which calls may be missing, schema: {type: string}}
            Callvault-No-Data: {description: Days of which nothing is known, schema: {type: string}}
          content: {text/csv: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/calls.xlsx:
    get:
      operationId: exportCallsWorkbook
      summary: Calls as an Excel workbook
      x-least-role: manager
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/outcome"
        - $ref: "#/components/parameters/direction"
        - $ref: "#/components/parameters/queue"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/queue_name"
        - $ref: "#/components/parameters/agent_name"
        - $ref: "#/components/parameters/wait_min"
        - $ref: "#/components/parameters/wait_max"
        - $ref: "#/components/parameters/talk_min"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/hours"
        - $ref: "#/components/parameters/weekday"
        - $ref: "#/components/parameters/slot"
        - $ref: "#/components/parameters/unreached"
        - $ref: "#/components/parameters/left_out"
        - $ref: "#/components/parameters/number"
        - $ref: "#/components/parameters/provider_call_id"
      responses:
        "200":
          description: The columns of `calls.csv` and `utc_offset`, with times as dates by each site's clock. A failure part of the way through cuts the connection.
          headers:
            Callvault-Gaps: {description: Days on which calls may be missing, schema: {type: string}}
            Callvault-No-Data: {description: Days of which nothing is known, schema: {type: string}}
          content: {application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/caller:
    get:
      operationId: getCaller
      summary: One number's calls and notes, newest first, and whether any may be missing
      x-least-role: manager
      parameters:
        - {name: Callvault-Number, in: header, description: "In place of `number`, and kept out of the address", schema: {type: string}}
        - {name: number, in: query, required: true, description: "The whole number. Without a plus it is in the sites' country", schema: {type: string, example: "+13125550142"}}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - {name: limit, in: query, description: "How many calls. Default: 1000", schema: {type: integer, minimum: 1, maximum: 1000, example: 1}}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of calls, with the notes of the same stretch of time
          content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/callbacks:
    get:
      operationId: listCallbacks
      summary: Callers who are owed a call, oldest first
      x-least-role: staff
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
        - {name: limit, in: query, description: "Default: the whole list", schema: {type: integer, minimum: 1, maximum: 1000, example: 1}}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: The open call-backs
          content: {application/json: {schema: {$ref: "#/components/schemas/Callbacks"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/report:
    get:
      operationId: getReport
      summary: Figures for inbound calls, summed over sites
      description: With `hours` or `detail` it needs `from`, and covers three years at most.
      x-least-role: manager
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/hours"
        - {name: detail, in: query, description: "Adds the fields that are not required", schema: {type: string, enum: ["1"]}}
      responses:
        "200":
          description: The figures
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/report.xlsx:
    get:
      operationId: exportReportWorkbook
      summary: The report as an Excel workbook
      description: It covers three years at most. Without `period` or `from`, it covers the seven days up to `to` or today.
      x-least-role: manager
      parameters:
        - $ref: "#/components/parameters/site"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/hours"
        - {name: period, in: query, description: "In place of dates: `today`, `yesterday`, `7-days`, `last-week`, `last-month`, or such as `2026-02`, `2026-Q1` or `2026`", schema: {type: string, example: last-week}}
        - {name: against, in: query, description: "What to compare with: the period before, or the same period last year", schema: {type: string, enum: [before, last-year]}}
        - {name: goal, in: query, description: "The percentage of calls to answer within the target; 80 unless given", schema: {type: string, enum: ["70", "80", "90", "95"]}}
      responses:
        "200":
          description: A sheet each for the summary, totals, regions, sites, months, days, half hours, queues, people and notes
          content: {application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/status:
    get:
      operationId: getStatus
      summary: Whether the figures can be trusted, and why not
      x-least-role: admin
      responses:
        "200":
          description: The verdict
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/events:
    get:
      operationId: listEvents
      summary: Stored events, newest first
      x-least-role: admin
      parameters:
        - {name: source, in: query, description: "A source's name, even a removed one's", schema: {type: string, example: main}}
        - {name: state, in: query, description: "How far the workers have come", schema: {type: string, enum: [pending, done, dead]}}
        - {name: origin, in: query, description: "How it reached us", schema: {$ref: "#/components/schemas/Origin"}}
        - {name: from, in: query, description: "Received at or after this time, or date in UTC", schema: {type: string, example: "2026-03-02"}}
        - {name: until, in: query, description: "Received before this time, or date in UTC", schema: {type: string, example: "2026-03-03T12:00:00Z"}}
        - {name: call, in: query, description: "Any id of a call, of one of its legs, or of an event", schema: {type: string, example: CA00000000000000000000000000000001}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of events
          content: {application/json: {schema: {$ref: "#/components/schemas/Events"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/events/{id}/raw:
    get:
      operationId: getEventRaw
      summary: An event as it was received
      x-least-role: admin
      parameters:
        - $ref: "#/components/parameters/serial_id"
        - {name: part, in: query, description: "A webhook sent by GET has only a query", schema: {type: string, enum: [body, query], default: body}}
        - {name: download, in: query, description: "Sends it as a file", schema: {type: string, enum: ["1"]}}
      responses:
        "200":
          description: The bytes, whatever type they came as
          content:
            text/plain: {schema: {type: string}}
            application/octet-stream: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/imports:
    get:
      operationId: listImports
      summary: The last 50 imports
      x-least-role: admin
      responses:
        "200":
          description: Newest first
          content: {application/json: {schema: {$ref: "#/components/schemas/Imports"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createImport
      summary: Import a call log
      x-least-role: admin
      parameters:
        - {name: tz, in: query, description: "The zone of times that name none", schema: {type: string, example: America/New_York}}
        - {name: site, in: query, description: "The site of rows that name none", schema: {type: string, example: north}}
        - {name: date_order, in: query, description: "For dates such as 03/02/2026", schema: {type: string, enum: [dmy, mdy]}}
        - {name: region, in: query, description: "The country of numbers with no country code", schema: {type: string, example: US}}
        - {name: column, in: query, description: "FIELD=HEADER, for a layout that is not known. `started_at=Date+Time` joins two columns", schema: {type: array, items: {type: string, example: "outcome=outcome"}}}
        - {name: word, in: query, description: "WORD=MEANING, where the meaning is an outcome, a direction or `skip`", schema: {type: array, items: {type: string, example: "Y=answered"}}}
        - {name: name, in: query, description: "What to call the file in the list of imports", schema: {type: string, example: CallLog.csv}}
      requestBody:
        required: true
        description: The file itself, as CSV or an Excel workbook (.xlsx), which may be gzipped. Its content tells which. At most 256 MiB of text and 500,000 rows.
        content:
          text/csv:
            schema: {type: string, format: binary}
            example: |
              started_at,site,from,outcome,wait_s,talk_s
              2026-02-02T09:00:00-05:00,north,+13125550171,answered,20,95
      responses:
        "202":
          description: The file is on disk, and its calls follow
          content: {application/json: {schema: {$ref: "#/components/schemas/Import"}}}
        "400":
          description: Nothing was imported. If the file's layout or one of its words must be explained, there is a proposal
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportRefusal"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/layouts:
    get:
      operationId: listLayouts
      summary: The remembered layouts of imported files
      x-least-role: admin
      responses:
        "200":
          description: The latest confirmed first
          content: {application/json: {schema: {$ref: "#/components/schemas/Layouts"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/layouts/{id}/forget:
    post:
      operationId: forgetLayout
      summary: Forget a layout, and keep the calls that it read
      x-least-role: admin
      parameters:
        - $ref: "#/components/parameters/serial_id"
      responses:
        "200":
          description: The layouts that are left
          content: {application/json: {schema: {$ref: "#/components/schemas/Layouts"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/imports/{id}:
    get:
      operationId: getImport
      summary: One import
      x-least-role: admin
      parameters:
        - $ref: "#/components/parameters/serial_id"
      responses:
        "200":
          description: The import
          content: {application/json: {schema: {$ref: "#/components/schemas/Import"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/imports/{id}/undo:
    post:
      operationId: undoImport
      summary: Take an import's calls out again
      x-least-role: admin
      parameters:
        - $ref: "#/components/parameters/serial_id"
      responses:
        "200":
          description: The import. Its calls go as the workers get to them
          content: {application/json: {schema: {$ref: "#/components/schemas/Import"}}}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process is alive
      security: []
      responses:
        "200":
          description: It is
          content: {text/plain: {schema: {type: string}}}

  /readyz:
    get:
      operationId: getReady
      summary: Whether a webhook could be stored now
      security: []
      responses:
        "200":
          description: It could
          content: {text/plain: {schema: {type: string}}}
        "503":
          description: It could not
          content: {text/plain: {schema: {type: string}}}

  /metrics:
    get:
      operationId: getMetrics
      summary: This instance's metrics, for Prometheus
      x-least-role: metrics
      responses:
        "200":
          description: Prometheus's text format
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This description
      security: []
      responses:
        "200":
          description: OpenAPI 3.0
          content: {application/yaml: {}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "From Settings, or from `callvault token add`"}

  responses:
    Error:
      description: |
        400: a bad parameter, or one that the route does not take. 401: no valid token. 403: the role or site is not allowed.
        404: no such thing. 409: another import is being checked. 410: the bytes were pruned.
        413: too large. 503: the database is not answering.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  parameters:
    serial_id: {name: id, in: path, required: true, schema: {type: integer, format: int64}}
    site:
      name: site
      in: query
      description: "Sites' short names, or `_unassigned`. Default: all of the token's"
      schema: {type: array, items: {type: string, example: north}}
    group:
      name: group
      in: query
      description: "A region's name, in any case. It keeps only the sites that are in that region now"
      schema: {type: string, example: Uptown}
    from:
      name: from
      in: query
      description: "The first day, by each site's own clock"
      schema: {type: string, format: date, example: "2026-03-02"}
    to:
      name: to
      in: query
      description: "The last day, by each site's own clock"
      schema: {type: string, format: date, example: "2026-03-06"}
    outcome:
      name: outcome
      in: query
      description: "Any of these outcomes"
      schema: {type: array, items: {type: string, enum: [answered, abandoned, voicemail, missed, menu, unknown, in_progress]}}
    direction:
      name: direction
      in: query
      description: "Which way the call went"
      schema: {$ref: "#/components/schemas/Direction"}
    queue:
      name: queue
      in: query
      description: "That exact name. `-` picks calls with none"
      schema: {type: string, example: Reception}
    agent:
      name: agent
      in: query
      description: "That exact name. `-` picks calls with none"
      schema: {type: string, example: Desk 1}
    queue_name:
      name: queue_name
      in: query
      description: "Every queue that has this name. For one that has no name yet, give its `queue`. `-` picks calls with none"
      schema: {type: string, example: Reception}
    agent_name:
      name: agent_name
      in: query
      description: "Every phone of the person with this name. For one that has no name yet, give its `agent`. `-` picks calls with none"
      schema: {type: string, example: Desk 1}
    wait_min:
      name: wait_min
      in: query
      description: "The shortest wait, in seconds"
      schema: {type: integer, minimum: 0, example: 60}
    wait_max:
      name: wait_max
      in: query
      description: "The longest wait, in seconds"
      schema: {type: integer, minimum: 0, example: 300}
    talk_min:
      name: talk_min
      in: query
      description: "The shortest talk, in seconds"
      schema: {type: integer, minimum: 0, example: 30}
    service:
      name: service
      in: query
      description: "Whether the call met its site's target"
      schema: {type: string, enum: [met, missed]}
    hours:
      name: hours
      in: query
      description: "Whether the site was open when the call began"
      schema: {type: string, enum: [open, closed]}
    weekday:
      name: weekday
      in: query
      description: "By the site's clock"
      schema: {type: string, enum: [mon, tue, wed, thu, fri, sat, sun]}
    slot:
      name: slot
      in: query
      description: "The start of a half hour, by the site's clock"
      schema: {type: string, pattern: "^[0-2][0-9]:[03]0$", example: "08:30"}
    left_out:
      name: left_out
      in: query
      description: "Only the inbound calls of numbers that are marked as not a patient, or none of them"
      schema: {type: string, enum: [only, none]}
    unreached:
      name: unreached
      in: query
      description: "Inbound calls from numbers that were never answered at those sites and dates"
      schema: {type: string, enum: ["1"]}
    number:
      name: number
      in: query
      description: "The caller's number or the one dialled: whole, or its last four digits or more"
      schema: {type: string, example: "0142"}
    provider_call_id:
      name: provider_call_id
      in: query
      description: "The provider's own id for the call"
      schema: {type: string, example: CA00000000000000000000000000000001}
    limit:
      name: limit
      in: query
      description: "How many to a page"
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100, example: 1}
    cursor:
      name: cursor
      in: query
      description: "The `next` of the page before"
      schema: {type: string}

  schemas:
    Direction: {type: string, enum: [inbound, outbound, internal]}
    Origin: {type: string, enum: [webhook, poll, sweep, import]}
    Trust: {type: string, enum: [live, stale], description: "`stale` while a board shows the banner"}
    Next: {type: string, nullable: true, description: "The next page's `cursor`, or null on the last page"}
    Bands:
      description: Counts by wait of under 1 minute, 1 to 2, 2 to 5, and 5 or more
      type: array
      items: {type: integer}
      minItems: 4
      maxItems: 4

    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: "Names the cause and the cure"}

    Live:
      type: object
      required: [sites]
      properties:
        sites: {type: array, items: {$ref: "#/components/schemas/LiveSite"}}

    LiveSite:
      type: object
      required: [site, trust, polled, waiting, doubtful, talking, longest_wait_s, free, away]
      properties:
        site: {type: string, nullable: true, description: "Null for unassigned calls"}
        trust: {$ref: "#/components/schemas/Trust"}
        polled: {type: boolean, description: "The figures come from asking the provider, and not from webhooks"}
        waiting: {type: integer, nullable: true}
        doubtful: {type: integer, nullable: true, description: "How many of those were waiting when call data was interrupted, and may have gone"}
        talking: {type: integer, nullable: true}
        longest_wait_s: {type: integer, nullable: true, description: "Leaves out the doubtful. 0 when nobody waits, and null when all who do are doubtful"}
        free: {type: integer, nullable: true, description: "Staff who could take a call. Null where the phone system does not tell"}
        away: {type: integer, nullable: true, description: "Staff who are signed in and not taking calls. Null where the phone system does not tell"}

    Staff:
      type: object
      required: [staff]
      properties:
        staff: {type: array, items: {$ref: "#/components/schemas/StaffMember"}}

    StaffMember:
      type: object
      required: [id, name, site, state, since, reason, trust]
      properties:
        id: {type: string, description: "The agent of their calls"}
        name: {type: string}
        site: {type: string, nullable: true, description: "Null for someone whom nothing places"}
        state: {type: string, enum: [free, ringing, talking, away, offline]}
        since: {type: string, format: date-time, description: "When the state began, or was first seen"}
        reason: {type: string, nullable: true, description: "Why they are away, in words for people"}
        trust: {$ref: "#/components/schemas/Trust"}

    Calls:
      type: object
      required: [calls, next]
      properties:
        calls: {type: array, items: {$ref: "#/components/schemas/Call"}}
        next: {$ref: "#/components/schemas/Next"}

    Call:
      type: object
      required: [id, source, provider_call_id, site, queue, direction, from, to, state, outcome, inferred, agent, started_at, answered_at, ended_at, wait_s, talk_s, total_s, settled, recovered, agent_name, queue_name, patients]
      properties:
        id: {type: string, format: uuid, description: "Stays the same through a replay"}
        source: {type: string}
        provider_call_id: {type: string, nullable: true}
        site: {type: string, nullable: true, description: "Null when unassigned"}
        queue: {type: string, nullable: true}
        direction: {$ref: "#/components/schemas/Direction"}
        from: {type: string, nullable: true, description: "E.164 where it is a number, and null when withheld. An erased caller has an alias that begins `erased:`"}
        to: {type: string, nullable: true, description: "As for `from`"}
        state: {type: string, enum: [menu, waiting, talking, ended]}
        outcome: {type: string, enum: [answered, abandoned, voicemail, missed, menu, unknown, null], nullable: true}
        inferred: {type: boolean, description: "The evidence that a person answered is indirect"}
        agent: {type: string, nullable: true}
        agent_name: {type: string, nullable: true, description: "What pages call the agent: a name, or a stand-in such as Extension 101"}
        queue_name: {type: string, nullable: true, description: "What pages call the queue"}
        started_at: {type: string, format: date-time}
        answered_at: {type: string, format: date-time, nullable: true}
        ended_at: {type: string, format: date-time, nullable: true}
        wait_s: {type: integer, nullable: true, description: "Time in a menu is not waiting"}
        talk_s: {type: integer, nullable: true}
        total_s: {type: integer, nullable: true}
        settled: {type: boolean, description: "The provider's own record was seen"}
        recovered: {type: boolean, description: "Only that record told of the call"}
        patients: {type: array, items: {type: string}, description: "The names on the patient list under the caller's number, or the number dialled on an outbound call. A hint, since a family shares a number"}

    Caller:
      type: object
      required: [calls, notes, marks, complete, gaps, all_sites, next]
      properties:
        calls: {type: array, items: {$ref: "#/components/schemas/Call"}}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
        marks: {type: array, items: {$ref: "#/components/schemas/Mark"}, description: "Where the number is marked as not a patient, whatever the dates"}
        complete: {type: boolean, description: "False if calls of the period may be missing at the token's sites"}
        gaps: {type: array, items: {$ref: "#/components/schemas/Coverage"}, description: "The days that are `gap` or `no_data`"}
        all_sites: {type: boolean, description: "False if the practice has sites that the token cannot see"}
        next: {$ref: "#/components/schemas/Next"}

    Mark:
      type: object
      required: [site, reason, by, at]
      properties:
        site: {type: string, nullable: true, description: "Null for all sites"}
        reason: {type: string}
        by: {type: string}
        at: {type: string, format: date-time}

    Note:
      type: object
      required: [at, site, call, kind, outcome, note, by, by_name, put_off_until, to_person, to_site]
      properties:
        at: {type: string, format: date-time}
        site: {type: string, nullable: true}
        call: {type: string, format: uuid, description: "The first attempt of the call-back that it is about"}
        kind: {type: string, enum: [try, note, close, reopen]}
        outcome: {type: string, nullable: true, description: "What staff chose, such as `spoke`, `message` or `no_answer`"}
        note: {type: string}
        by: {type: string, description: "An e-mail address, or a token's name"}
        by_name: {type: string}
        put_off_until: {type: string, format: date-time, nullable: true}
        to_person: {type: string, nullable: true, description: "The colleague to whom it was handed"}
        to_site: {type: string, nullable: true, description: "The site to which it was handed"}

    Callbacks:
      type: object
      required: [callbacks, next, withheld_today, trust]
      properties:
        callbacks: {type: array, items: {$ref: "#/components/schemas/Callback"}}
        next: {$ref: "#/components/schemas/Next"}
        withheld_today: {type: integer, description: "Calls that cannot be returned"}
        trust: {$ref: "#/components/schemas/Trust"}

    Callback:
      type: object
      required: [id, number, site, attempts, since, age_s, calls, tries, put_off_until, handed_to, past_target, claimed_by, claimed_until]
      properties:
        id: {type: string, format: uuid, description: "The first attempt's call"}
        number: {type: string, nullable: true, description: "Null for a withheld caller's voicemail"}
        site: {type: string, nullable: true}
        attempts: {type: integer}
        since: {type: string, format: date-time, description: "When the first attempt ended"}
        age_s: {type: integer}
        calls: {type: array, items: {type: string, format: uuid}, description: "Every attempt"}
        tries: {type: integer, description: "The site's tries since then that did not reach the caller, whether the phones or a person told of them"}
        put_off_until: {type: string, format: date-time, nullable: true, description: "When a row that is put off comes back"}
        handed_to: {type: string, nullable: true, description: "The e-mail address of the colleague who is to ring"}
        past_target: {type: boolean, description: "Owed for longer than the site's call-back target, in opening hours"}
        claimed_by: {type: string, nullable: true}
        claimed_until: {type: string, format: date-time, nullable: true}

    Report:
      type: object
      required: [inbound, left_out, in_progress, answered, abandoned, voicemail, missed, menu, unknown, service_level, abandon_rate, mean_wait_s, mean_talk_s, answered_bands, abandoned_bands, wait_unknown]
      properties:
        left_out: {type: integer, description: "Calls from numbers that are marked as not a patient. They are in no other figure"}
        inbound: {type: integer, description: "The sum of the next seven"}
        in_progress: {type: integer}
        answered: {type: integer}
        abandoned: {type: integer}
        voicemail: {type: integer}
        missed: {type: integer}
        menu: {type: integer}
        unknown: {type: integer}
        service_level: {type: number, nullable: true, description: "From 0 to 1. Answered within the target, over offered calls less short abandons"}
        abandon_rate: {type: number, nullable: true, description: "From 0 to 1. Abandoned over offered"}
        mean_wait_s: {type: number, nullable: true, description: "Of answered calls"}
        mean_talk_s: {type: number, nullable: true}
        answered_bands: {$ref: "#/components/schemas/Bands"}
        abandoned_bands: {$ref: "#/components/schemas/Bands"}
        wait_unknown: {type: integer, description: "Offered calls with no known wait, which the mean wait and bands leave out"}
        answered_wait_unknown: {type: integer, description: "Those of them that were answered, which the service level leaves out"}
        service_level_note: {type: string, description: "Why there is no service level although calls were answered"}
        median_wait_s: {type: integer, nullable: true}
        p90_wait_s: {type: integer, nullable: true}
        callers: {type: integer, description: "Different numbers"}
        unreached_callers: {type: integer, description: "Those with no answered call"}
        withheld: {type: integer}
        coverage: {type: array, items: {$ref: "#/components/schemas/Coverage"}}
        incidents: {type: array, items: {$ref: "#/components/schemas/Incident"}}
        closures: {type: array, items: {$ref: "#/components/schemas/Closure"}}
        targets: {type: array, items: {$ref: "#/components/schemas/Target"}}
        day_notes: {type: array, items: {$ref: "#/components/schemas/DayNote"}}

    DayNote:
      type: object
      required: [site, day, note]
      properties:
        site: {type: string}
        day: {type: string, format: date}
        note: {type: string}

    Closure:
      type: object
      required: [sites, from, to, reason]
      properties:
        sites: {type: array, items: {type: string}}
        from: {type: string, format: date}
        to: {type: string, format: date}
        reason: {type: string}

    Target:
      type: object
      description: "A run of one site's days that have the same target"
      required: [site, from, to, target_s, short_s]
      properties:
        site: {type: string}
        from: {type: string, format: date}
        to: {type: string, format: date}
        target_s: {type: integer}
        short_s: {type: integer}

    Coverage:
      type: object
      required: [site, from, to, standing]
      properties:
        site: {type: string}
        from: {type: string, format: date}
        to: {type: string, format: date}
        standing: {type: string, enum: [gap, provisional, imported, reconciled, no_data]}

    Incident:
      type: object
      required: [code, sites, from, to, effect, note]
      properties:
        code: {type: string, description: "A reason's code, or `downtime`"}
        sites: {type: array, items: {type: string}}
        from: {type: string, format: date-time}
        to: {type: string, format: date-time, nullable: true, description: "Null while it lasts"}
        effect: {type: string, enum: [missing, fetched, delayed]}
        note: {type: string}

    Status:
      type: object
      required: [trust, reasons, vault]
      properties:
        trust: {$ref: "#/components/schemas/Trust"}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        vault: {$ref: "#/components/schemas/Vault"}

    Reason:
      type: object
      required: [code, site, source, since, message, remedy]
      properties:
        code: {type: string, enum: [silence, backlog_age, unreadable, backlog_depth, dead_events, feed_gap, subscription, database, no_feed, relay, unproven, rejected, steering, reconcile, slow_replies, disk, clock, certificate, mail, mail_secret, sso, token_expiry, damage, backup, postgres_programs]}
        site: {type: string, nullable: true, description: "Null for all sites"}
        source: {type: string, nullable: true}
        since: {type: string, format: date-time, nullable: true}
        message: {type: string}
        remedy: {type: string}

    Vault:
      type: object
      required: [events, depth, oldest_age_s, dead, spooled]
      properties:
        events: {type: integer, nullable: true, description: "Events held. This and the next three are null while the database is away"}
        depth: {type: integer, nullable: true, description: "Waiting for a worker"}
        oldest_age_s: {type: integer, nullable: true, description: "How long the oldest live event has waited"}
        dead: {type: integer, nullable: true, description: "Parked after five attempts or as too large, and not set aside"}
        spooled: {type: integer, description: "On this instance's disk, waiting for the database"}

    Events:
      type: object
      required: [events, next]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {$ref: "#/components/schemas/Next"}

    Event:
      type: object
      required: [id, event_id, source, received_at, deliveries, state, attempts, last_error, origin, pruned]
      properties:
        id: {type: integer, format: int64}
        event_id: {type: string, description: "Its key within its source"}
        source: {type: string}
        received_at: {type: string, format: date-time}
        deliveries: {type: integer}
        state: {type: string, enum: [pending, done, dead]}
        set_aside: {type: boolean, description: "It is dead, and an admin has given up on it"}
        attempts: {type: integer}
        last_error: {type: string, nullable: true}
        origin: {$ref: "#/components/schemas/Origin"}
        pruned: {type: boolean, description: "Retention has removed its bytes"}

    ImportRefusal:
      type: object
      required: [error]
      properties:
        error: {type: string}
        columns: {type: array, items: {type: string}, description: "The file's headers"}
        proposal:
          type: object
          description: Parameters to check and send with the file. Each `?` must be replaced
          required: [column, word]
          properties:
            column: {type: array, items: {type: string}}
            word: {type: array, items: {type: string}}
            tz: {type: string}
            site: {type: string}
            date_order: {type: string}

    Layouts:
      type: object
      required: [layouts]
      properties:
        layouts: {type: array, items: {$ref: "#/components/schemas/Layout"}}

    Layout:
      type: object
      required: [id, columns, outcomes, directions, file_name, confirmed_at, confirmed_by, doubted]
      properties:
        id: {type: integer, format: int64}
        columns: {type: object, description: "The headers of each field", additionalProperties: {type: array, items: {type: string}}}
        outcomes: {type: object, description: "The meaning of each word, in lower case", additionalProperties: {type: string}}
        directions: {type: object, additionalProperties: {type: string}}
        tz: {type: string}
        site: {type: string, description: "Used again only with `keeps_site`, or while there is one site"}
        keeps_site: {type: boolean}
        date_order: {type: string}
        region: {type: string}
        file_name: {type: string}
        confirmed_at: {type: string, format: date-time}
        confirmed_by: {type: string}
        doubted: {type: boolean, description: "An import that used it was undone, so it must be confirmed again"}

    Imports:
      type: object
      required: [imports]
      properties:
        imports: {type: array, items: {$ref: "#/components/schemas/Import"}}

    Import:
      type: object
      required: [id, state, started_at, by, name, format, calls, added, already_held, repeated, still_live, on_provider_days, not_calls, unknown_outcome, added_by_site, on_provider_days_by_site, waiting, failed, undone_at, notes]
      properties:
        id: {type: integer, format: int64}
        state: {type: string, enum: [working, done, undone]}
        started_at: {type: string, format: date-time}
        by: {type: string}
        name: {type: string}
        format: {type: string, description: "The layout that the file was read by, such as callvault. Later releases may add to these"}
        layout:
          type: object
          description: Only where the format is `mapped`
          properties:
            remembered: {type: boolean, description: "An earlier file's layout was used, and nothing was asked"}
            tz: {type: string}
        calls: {type: integer, description: "The sum of the next five"}
        added: {type: integer}
        already_held: {type: integer}
        repeated: {type: integer}
        still_live: {type: integer}
        on_provider_days: {type: integer, description: "Rows without an id that match a call which a provider has told of"}
        not_calls: {type: integer}
        damaged_lines: {type: integer, description: "Lines of a log that could not be read, and were skipped"}
        skipped_sheets:
          type: array
          description: "Sheets of a workbook that hold something, and were not read"
          items:
            type: object
            required: [name, rows, hidden]
            properties:
              name: {type: string}
              rows: {type: integer}
              hidden: {type: boolean, description: "It has calls, and was skipped for being hidden"}
        unknown_outcome: {type: integer}
        reused_ids: {type: integer, description: "Added calls whose id belongs to a different call"}
        added_by_site: {type: array, items: {$ref: "#/components/schemas/SiteCount"}, nullable: true}
        on_provider_days_by_site: {type: array, items: {$ref: "#/components/schemas/SiteCount"}, nullable: true}
        brought_by_site: {type: array, items: {$ref: "#/components/schemas/SiteCount"}, nullable: true}
        waiting: {type: integer, description: "Added calls that are yet to be written"}
        failed: {type: integer, description: "Added calls that are parked as dead events"}
        undone_at: {type: string, format: date-time, nullable: true}
        undone_by: {type: string}
        notes: {type: array, items: {type: string}}

    SiteCount:
      type: object
      required: [site, name, calls, from, to]
      properties:
        site: {type: string, description: "Empty for unassigned calls"}
        name: {type: string}
        calls: {type: integer}
        from: {type: string, format: date}
        to: {type: string, format: date}
