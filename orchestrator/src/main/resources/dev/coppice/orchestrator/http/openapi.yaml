# OpenApiTest holds the paths to the server's routes, and the schemas to the records of the api package.
openapi: 3.1.0
info:
  title: Coppice
  version: '1'
  description: >-
    A queue for coding agents. Answers may gain fields, so ignore those that you do not know.
    A request with an unknown field is refused.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /server:
    get:
      operationId: getServer
      summary: Describe the server
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/ServerInfo'}}}
        default: {$ref: '#/components/responses/Failure'}
  /server/stop:
    post:
      operationId: stopServer
      summary: Stop the server; sandboxes go on
      parameters:
        - {name: now, in: query, schema: {type: boolean}, description: 'First cancel what runs'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/ServerInfo'}}}
        default: {$ref: '#/components/responses/Failure'}
  /health:
    get:
      operationId: getHealth
      summary: Say whether work can be stored and started
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}
        '503':
          description: Not healthy
          content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}
        default: {$ref: '#/components/responses/Failure'}
  /metrics:
    get:
      operationId: getMetrics
      summary: Figures in Prometheus's text format
      responses:
        '200':
          description: OK
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Failure'}
  /openapi.json:
    get:
      operationId: getOpenApi
      summary: This document
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: object}}}
        default: {$ref: '#/components/responses/Failure'}
  /environment:
    post:
      operationId: handOverVariables
      summary: Hand over variables, which are kept in memory only
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Handover'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/ServerInfo'}}}
        default: {$ref: '#/components/responses/Failure'}
  /sign-in-codes:
    post:
      operationId: createSignInCode
      summary: Make a code that signs one browser in, within a minute
      responses:
        '201':
          description: Created
          content: {application/json: {schema: {$ref: '#/components/schemas/SignInCode'}}}
        default: {$ref: '#/components/responses/Failure'}
  /doctor:
    post:
      operationId: runDoctor
      summary: Check the machine, sandbox, agents and keys
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Handover'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Finding'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks:
    post:
      operationId: submitTask
      summary: Queue a task, given at least `prompt` and `repo`
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/TaskRequest'}}}
      responses:
        '201':
          description: Created
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listTasks
      summary: List tasks, the newest first
      parameters:
        - {name: limit, in: query, schema: {type: integer}, description: 'At most this many'}
        - {name: before, in: query, schema: {type: integer}, description: 'Only tasks with a lower id'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Task'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /batches:
    post:
      operationId: submitBatch
      summary: Queue all of a task list, or nothing
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/BatchRequest'}}}
      responses:
        '201':
          description: Created
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Task'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}:
    get:
      operationId: getTask
      summary: Show a task
      parameters:
        - {$ref: '#/components/parameters/Id'}
        - {$ref: '#/components/parameters/Wait'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/cancel:
    post:
      operationId: cancelTask
      summary: Cancel what runs or is being accepted; it ends shortly after
      parameters:
        - {$ref: '#/components/parameters/Id'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/retry:
    post:
      operationId: retryTask
      summary: Queue new attempts from the same base
      parameters:
        - {$ref: '#/components/parameters/Id'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Handover'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/reply:
    post:
      operationId: replyToAttempt
      summary: Continue an ended attempt, or approve its plan
      parameters:
        - {$ref: '#/components/parameters/Id'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ReplyRequest'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/accept:
    post:
      operationId: acceptAttempt
      summary: Begin to land a result; the attempt's `review` tells how it goes
      parameters:
        - {$ref: '#/components/parameters/Id'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/AcceptRequest'}}}
      responses:
        '202':
          description: Accepted
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/resolve:
    post:
      operationId: resolveConflict
      summary: Have the agent resolve a conflict with the target
      parameters:
        - {$ref: '#/components/parameters/Id'}
        - {name: into, in: query, schema: {type: string}, description: 'Another target'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Handover'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/discard:
    post:
      operationId: discardAttempt
      summary: Delete the branch and worktrees
      parameters:
        - {$ref: '#/components/parameters/Id'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/open:
    post:
      operationId: openAttempt
      summary: Make an ordinary worktree of the branch
      parameters:
        - {$ref: '#/components/parameters/Id'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Open'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/log:
    get:
      operationId: getLog
      summary: Read at most 256 KiB of a log
      parameters:
        - {$ref: '#/components/parameters/Id'}
        - {$ref: '#/components/parameters/Wait'}
        - {name: offset, in: query, schema: {type: integer}, description: 'In bytes; if negative, from the end'}
        - {name: raw, in: query, schema: {type: boolean}, description: 'The agent''s own stream'}
      responses:
        '200':
          description: OK
          headers:
            Coppice-Offset: {description: Where this part begins, schema: {type: integer}}
            Coppice-Next-Offset: {description: Where to go on, schema: {type: integer}}
            Coppice-Ended: {description: Nothing will follow, schema: {type: boolean}}
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/diff:
    get:
      operationId: getDiff
      summary: What an accept would give the target, as a patch that `git apply` takes
      parameters:
        - {$ref: '#/components/parameters/Id'}
        - {name: against, in: query, schema: {type: string}, description: 'Another attempt to compare with'}
        - {name: into, in: query, schema: {type: string}, description: 'Another target'}
        - {name: commit, in: query, schema: {type: string}, description: 'With `from`, the two commits of an earlier answer'}
        - {name: from, in: query, schema: {type: string}}
      responses:
        '200':
          description: OK
          headers:
            Coppice-From: {description: The commit that the patch applies to, schema: {type: string}}
            Coppice-Commit: {description: The commit that it leads to, schema: {type: string}}
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/rounds.tsv:
    get:
      operationId: getRounds
      summary: A loop's experiments
      parameters:
        - {$ref: '#/components/parameters/Id'}
      responses:
        '200':
          description: OK
          content: {text/tab-separated-values: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/comparison:
    get:
      operationId: compareAttempts
      summary: Rank and compare a task's attempts
      parameters:
        - {$ref: '#/components/parameters/Id'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Comparison'}}}
        default: {$ref: '#/components/responses/Failure'}
  /clean:
    post:
      operationId: clean
      summary: Reclaim disk space
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Clean'}}}
        default: {$ref: '#/components/responses/Failure'}
  /queue:
    get:
      operationId: getQueue
      summary: Describe the queue
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Queue'}}}
        default: {$ref: '#/components/responses/Failure'}
  /queue/pause:
    post:
      operationId: pauseQueue
      summary: Start nothing more
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Queue'}}}
        default: {$ref: '#/components/responses/Failure'}
  /queue/resume:
    post:
      operationId: resumeQueue
      summary: Release the queue
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Queue'}}}
        default: {$ref: '#/components/responses/Failure'}
  /templates:
    get:
      operationId: listTemplates
      summary: List task templates
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Template'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /schedules:
    post:
      operationId: addSchedule
      summary: Queue a task at the times of a cron expression
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ScheduleRequest'}}}
      responses:
        '201':
          description: Created
          content: {application/json: {schema: {$ref: '#/components/schemas/Schedule'}}}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listSchedules
      summary: List schedules
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Schedule'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /schedules/{id}:
    delete:
      operationId: removeSchedule
      summary: Remove a schedule, and show it as it last was
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Schedule'}}}
        default: {$ref: '#/components/responses/Failure'}
  /workers:
    get:
      operationId: listWorkers
      summary: Describe the workers on other machines
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Fleet'}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      operationId: enrolWorker
      summary: Make a token for the worker with this `name`
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/FleetEnrolment'}}}
      responses:
        '201':
          description: Created
          content: {application/json: {schema: {$ref: '#/components/schemas/FleetEnrolment'}}}
        default: {$ref: '#/components/responses/Failure'}
  /workers/{name}:
    delete:
      operationId: revokeWorker
      summary: Revoke a worker's token
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Fleet'}}}
        default: {$ref: '#/components/responses/Failure'}
  /notifications/test:
    post:
      operationId: testChannels
      summary: Send a test message to every channel
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/ChannelTest'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /notifications/failures:
    get:
      operationId: listDeliveryFailures
      summary: List undelivered messages, the newest first
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/DeliveryFailure'}}}}
        default: {$ref: '#/components/responses/Failure'}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: From `coppice ui --json`. The unix socket needs none.
  parameters:
    Id:
      name: id
      in: path
      required: true
      description: A task (12) or an attempt (12.1). A task stands for its attempt where there is only one.
      schema: {type: string}
    Wait:
      name: wait
      in: query
      description: Hold the answer for at most 20 s, until it has ended or its log has more.
      schema: {type: boolean}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same request under the same key queues nothing, and gets the same tasks. Another gets 422.
      schema: {type: string, pattern: '^[!-~]{1,255}$'}
  responses:
    Failure:
      description: The cause and the fix, with status 400, 401, 403, 404, 413, 422, 500 or 503.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
  schemas:
    AcceptRequest:
      type: object
      properties:
        strategy: {type: [string, 'null']}
        into: {type: [string, 'null']}
        commit: {type: [string, 'null']}
        from: {type: [string, 'null']}
        skipCheck: {type: boolean}
        pr: {type: boolean}
        environment: {type: [object, 'null'], additionalProperties: {type: string}}
    Attempt:
      type: object
      required: [id, agent, state, ended, turn, reachedHosts, blockedHosts, refusedRoutes, homeChanges, includedFiles,
        leakedSecrets, unresolvedConflicts, warnings, landings]
      properties:
        id: {type: string}
        agent: {type: string}
        model: {type: [string, 'null']}
        state: {type: string}
        ended: {type: boolean}
        reason: {type: [string, 'null']}
        phase: {type: [string, 'null']}
        deadline: {type: [string, 'null'], format: date-time}
        resumeAt: {type: [string, 'null'], format: date-time}
        turn: {type: integer}
        worker: {type: [string, 'null']}
        branch: {type: [string, 'null']}
        commit: {type: [string, 'null']}
        tokens: {anyOf: [{$ref: '#/components/schemas/AttemptTokenCounts'}, {type: 'null'}]}
        costUsd: {type: [number, 'null']}
        finalMessage: {type: [string, 'null']}
        errorLines: {type: [string, 'null']}
        check: {anyOf: [{$ref: '#/components/schemas/AttemptCheck'}, {type: 'null'}]}
        diff: {anyOf: [{$ref: '#/components/schemas/AttemptDiff'}, {type: 'null'}]}
        reachedHosts: {type: array, items: {type: string}}
        blockedHosts: {type: array, items: {type: string}}
        refusedRoutes: {type: array, items: {type: string}}
        homeChanges: {type: array, items: {type: string}}
        includedFiles: {type: array, items: {type: string}}
        leakedSecrets: {type: array, items: {type: string}}
        unresolvedConflicts: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}}
        target: {type: [string, 'null']}
        review: {anyOf: [{$ref: '#/components/schemas/Review'}, {type: 'null'}]}
        landings: {type: array, items: {$ref: '#/components/schemas/Landing'}}
        startedAt: {type: [string, 'null'], format: date-time}
        endedAt: {type: [string, 'null'], format: date-time}
        experiment: {anyOf: [{$ref: '#/components/schemas/ImproveExperiment'}, {type: 'null'}]}
    AttemptTokenCounts:
      type: object
      required: [input, output]
      properties:
        input: {type: integer, format: int64}
        output: {type: integer, format: int64}
    AttemptCheck:
      type: object
      required: [passed, exitCode, output]
      properties:
        passed: {type: boolean}
        exitCode: {type: integer}
        output: {type: string}
    AttemptDiff:
      type: object
      required: [files, added, deleted]
      properties:
        files: {type: integer}
        added: {type: integer, format: int64}
        deleted: {type: integer, format: int64}
    BatchRequest:
      type: object
      properties:
        file: {type: [string, 'null']}
        text: {type: [string, 'null']}
        defaults: {anyOf: [{$ref: '#/components/schemas/TaskRequest'}, {type: 'null'}]}
    ChannelTest:
      type: object
      required: [channel, delivered]
      properties:
        channel: {type: string}
        delivered: {type: boolean}
        error: {type: [string, 'null']}
    Clean:
      type: object
      required: [worktrees, freedBytes, diskBytes, freeBytes, kept]
      properties:
        worktrees: {type: integer}
        freedBytes: {type: integer, format: int64}
        diskBytes: {type: integer, format: int64}
        freeBytes: {type: integer, format: int64}
        kept: {type: array, items: {type: string}}
    Comparison:
      type: object
      required: [task, title, rule, notes, attempts, fileCount, files]
      properties:
        task: {type: string}
        title: {type: string}
        target: {type: [string, 'null']}
        rule: {type: string}
        notes: {type: array, items: {type: string}}
        attempts: {type: array, items: {$ref: '#/components/schemas/ComparisonEntry'}}
        fileCount: {type: integer}
        files: {type: array, items: {$ref: '#/components/schemas/ComparisonRow'}}
    ComparisonEntry:
      type: object
      required: [rank, reason, attempt, flags, clashes]
      properties:
        rank: {type: integer}
        reason: {type: string}
        attempt: {$ref: '#/components/schemas/Attempt'}
        flags: {type: array, items: {$ref: '#/components/schemas/ComparisonFlag'}}
        merge: {anyOf: [{$ref: '#/components/schemas/ComparisonMerge'}, {type: 'null'}]}
        change: {anyOf: [{$ref: '#/components/schemas/ComparisonChange'}, {type: 'null'}]}
        clashes: {type: array, items: {$ref: '#/components/schemas/ComparisonClash'}}
    ComparisonChange:
      type: object
      required: [from, commit, diff, includes, partlyLanded]
      properties:
        from: {type: string}
        commit: {type: string}
        diff: {$ref: '#/components/schemas/AttemptDiff'}
        includes: {$ref: '#/components/schemas/ComparisonNames'}
        partlyLanded: {type: boolean}
    ComparisonNames:
      type: object
      required: [count, first]
      properties:
        count: {type: integer}
        first: {type: array, items: {type: string}}
    ComparisonFlag:
      type: object
      required: [kind, title, names]
      properties:
        kind: {type: string}
        title: {type: string}
        names: {$ref: '#/components/schemas/ComparisonNames'}
    ComparisonMerge:
      type: object
      required: [state, conflicts]
      properties:
        state: {type: string}
        conflicts: {$ref: '#/components/schemas/ComparisonNames'}
    ComparisonClash:
      type: object
      required: [attempt, title, conflicts]
      properties:
        attempt: {type: string}
        title: {type: string}
        conflicts: {$ref: '#/components/schemas/ComparisonNames'}
    ComparisonRow:
      type: object
      required: [path, changes]
      properties:
        path: {type: string}
        changes: {type: array, items: {$ref: '#/components/schemas/ComparisonCell'}}
    ComparisonCell:
      type: object
      required: [attempt, kind, added, deleted, number]
      properties:
        attempt: {type: string}
        kind: {type: string}
        added: {type: integer}
        deleted: {type: integer}
        number: {type: integer}
        same: {type: [string, 'null']}
    DeliveryFailure:
      type: object
      required: [id, channel, event, createdAt, tries, error, givenUp]
      properties:
        id: {type: string}
        channel: {type: string}
        event: {type: string}
        task: {type: [string, 'null']}
        createdAt: {type: string, format: date-time}
        tries: {type: integer}
        error: {type: string}
        givenUp: {type: boolean}
        nextTryAt: {type: [string, 'null'], format: date-time}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Finding:
      type: object
      required: [name, status, detail]
      properties:
        name: {type: string}
        status: {type: string, enum: [ok, warning, failure]}
        detail: {type: string}
        fix: {type: [string, 'null']}
    Fleet:
      type: object
      required: [configured, workers, unplaced]
      properties:
        configured: {type: boolean}
        url: {type: [string, 'null']}
        problem: {type: [string, 'null']}
        workers: {type: array, items: {$ref: '#/components/schemas/FleetWorker'}}
        unplaced: {type: object, additionalProperties: {type: integer}}
    FleetWorker:
      type: object
      required: [name, state, labels, slots, running]
      properties:
        name: {type: string}
        state: {type: string}
        labels: {type: array, items: {type: string}}
        slots: {type: integer}
        running: {type: integer}
    FleetEnrolment:
      type: object
      properties:
        name: {type: [string, 'null']}
        token: {type: [string, 'null']}
    Handover:
      type: object
      properties:
        environment: {type: [object, 'null'], additionalProperties: {type: string}}
    Health:
      type: object
      required: [healthy, version, problems]
      properties:
        healthy: {type: boolean}
        version: {type: string}
        problems: {type: array, items: {type: string}}
    Improve:
      type: object
      required: [metric, direction, rounds, round, protect]
      properties:
        metric: {type: string}
        direction: {type: string}
        rounds: {type: integer}
        round: {type: integer}
        protect: {type: array, items: {type: string}}
        costUsd: {type: [number, 'null']}
    ImproveBest:
      type: object
      required: [commit]
      properties:
        value: {type: [number, 'null']}
        baseline: {type: [number, 'null']}
        branch: {type: [string, 'null']}
        commit: {type: string}
    ImproveExperiment:
      type: object
      required: [round, base, summary]
      properties:
        round: {type: integer}
        base: {type: string}
        verdict: {type: [string, 'null']}
        value: {type: [number, 'null']}
        reason: {type: [string, 'null']}
        summary: {type: string}
    ImproveRequest:
      type: object
      properties:
        metric: {type: [string, 'null']}
        direction: {type: [string, 'null']}
        rounds: {type: [integer, 'null']}
        total: {type: [string, 'null']}
        protect: {type: [array, 'null'], items: {type: string}}
        target: {type: [number, 'null']}
        patience: {type: [integer, 'null']}
        minGain: {type: [string, 'null']}
        samples: {type: [integer, 'null']}
    Landing:
      type: object
      required: [target, base, from, commit, landedAs]
      properties:
        target: {type: string}
        strategy: {type: [string, 'null']}
        base: {type: string}
        from: {type: string}
        commit: {type: string}
        landedAs: {type: string}
        at: {type: [string, 'null'], format: date-time}
    Open:
      type: object
      required: [id, branch, path]
      properties:
        id: {type: string}
        branch: {type: string}
        path: {type: string}
    Queue:
      type: object
      required: [paused, running, queued, waiting, spentTodayUsd, diskBytes, freeBytes, warmTrees]
      properties:
        paused: {type: boolean}
        reason: {type: [string, 'null']}
        running: {type: integer}
        queued: {type: integer}
        waiting: {type: integer}
        spentTodayUsd: {type: number}
        diskBytes: {type: integer, format: int64}
        freeBytes: {type: integer, format: int64}
        warmTrees: {type: integer}
    ReplyRequest:
      type: object
      properties:
        text: {type: [string, 'null']}
        approve: {type: boolean}
        environment: {type: [object, 'null'], additionalProperties: {type: string}}
    Review:
      type: object
      required: [state, message, conflicts]
      properties:
        state: {type: string}
        message: {type: string}
        target: {type: [string, 'null']}
        commit: {type: [string, 'null']}
        conflicts: {type: array, items: {type: string}}
        output: {type: [string, 'null']}
        pullRequest: {type: [string, 'null']}
    Schedule:
      type: object
      required: [id, cron, zone, title, repo, next, firings, warnings]
      properties:
        id: {type: string}
        cron: {type: string}
        zone: {type: string}
        title: {type: string}
        repo: {type: string}
        next: {type: array, items: {type: string, format: date-time}}
        lastTask: {type: [string, 'null']}
        lastError: {type: [string, 'null']}
        firings: {type: array, items: {$ref: '#/components/schemas/ScheduleFiring'}}
        warnings: {type: array, items: {type: string}}
    ScheduleFiring:
      type: object
      required: [slot, outcome]
      properties:
        slot: {type: string, format: date-time}
        outcome: {type: string}
        task: {type: [string, 'null']}
        reason: {type: [string, 'null']}
    ScheduleRequest:
      type: object
      properties:
        cron: {type: [string, 'null']}
        zone: {type: [string, 'null']}
        task: {anyOf: [{$ref: '#/components/schemas/TaskRequest'}, {type: 'null'}]}
    ServerInfo:
      type: object
      required: [version, pid, url, token, running, wantedVariables, missingVariables]
      properties:
        version: {type: string}
        pid: {type: integer, format: int64}
        url: {type: string}
        token: {type: string}
        running: {type: integer}
        wantedVariables: {type: array, items: {type: string}}
        missingVariables: {type: array, items: {type: string}}
    SignInCode:
      type: object
      required: [code]
      properties:
        code: {type: string}
    Task:
      type: object
      required: [id, title, prompt, repo, base, budgetSeconds, repair, priority, profile, network, createdAt, ended,
        succeeded, warnings, attempts]
      properties:
        id: {type: string}
        title: {type: string}
        prompt: {type: string}
        repo: {type: string}
        base: {type: string}
        baseBranch: {type: [string, 'null']}
        budgetSeconds: {type: integer, format: int64}
        setup: {type: [string, 'null']}
        check: {type: [string, 'null']}
        repair: {type: integer}
        maxCostUsd: {type: [number, 'null']}
        priority: {type: integer}
        after: {type: [string, 'null']}
        profile: {type: string}
        network: {type: string}
        'on': {type: [string, 'null']}
        createdAt: {type: string, format: date-time}
        ended: {type: boolean}
        succeeded: {type: boolean}
        warnings: {type: array, items: {type: string}}
        attempts: {type: array, items: {$ref: '#/components/schemas/Attempt'}}
        improve: {anyOf: [{$ref: '#/components/schemas/Improve'}, {type: 'null'}]}
        best: {anyOf: [{$ref: '#/components/schemas/ImproveBest'}, {type: 'null'}]}
    TaskRequest:
      type: object
      properties:
        prompt: {type: [string, 'null']}
        repo: {type: [string, 'null']}
        title: {type: [string, 'null']}
        base: {type: [string, 'null']}
        dirty: {type: [boolean, 'null']}
        agents: {type: [array, 'null'], items: {type: string}}
        attempts: {type: [integer, 'null']}
        template: {type: [string, 'null']}
        parameters: {type: [object, 'null'], additionalProperties: {type: string}}
        profile: {type: [string, 'null']}
        budget: {type: [string, 'null']}
        stall: {type: [string, 'null']}
        maxCost: {type: [number, 'null']}
        setup: {type: [string, 'null']}
        check: {type: [string, 'null']}
        repair: {type: [integer, 'null']}
        plan: {type: [boolean, 'null']}
        pr: {type: [boolean, 'null']}
        network: {type: [string, 'null']}
        allow: {type: [array, 'null'], items: {type: string}}
        after: {type: [string, 'null']}
        priority: {type: [integer, 'null']}
        'on': {type: [string, 'null']}
        improve: {anyOf: [{$ref: '#/components/schemas/ImproveRequest'}, {type: 'null'}]}
        scripts: {type: [array, 'null'], items: {$ref: '#/components/schemas/TaskRequestScript'}}
        environment: {type: [object, 'null'], additionalProperties: {type: string}}
    TaskRequestScript:
      type: object
      required: [label, script]
      properties:
        label: {type: string}
        script: {type: string}
    Template:
      type: object
      required: [name, description, parameters]
      properties:
        name: {type: string}
        description: {type: string}
        parameters: {type: array, items: {$ref: '#/components/schemas/TemplateParameter'}}
    TemplateParameter:
      type: object
      required: [name, description]
      properties:
        name: {type: string}
        description: {type: string}
        defaultValue: {type: [string, 'null']}
