# OpenApiTest compares the paths with the server's routes. The build adds components/schemas from the api package.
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
        - {name: repo, in: query, schema: {type: string}, description: 'Only tasks of the checkout at this path'}
        - {name: needsMe, in: query, schema: {type: boolean}, description: 'Only tasks that wait for you'}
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
      summary: Continue an attempt once its turn has ended, or approve its plan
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
  /landings:
    post:
      operationId: acceptSeveral
      summary: Begin to land several results of one repository together
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/LandingsRequest'}}}
      responses:
        '202':
          description: Accepted
          content: {application/json: {schema: {$ref: '#/components/schemas/LandingBatch'}}}
        default: {$ref: '#/components/responses/Failure'}
  /landings/{id}:
    get:
      operationId: getLanding
      summary: Show how a landing goes
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/LandingBatch'}}}
        default: {$ref: '#/components/responses/Failure'}
  /landings/{id}/cancel:
    post:
      operationId: cancelLanding
      summary: Land no more of these results
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/LandingBatch'}}}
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
  /tasks/{id}/attach:
    post:
      operationId: attachToAttempt
      summary: Begin a turn on the terminal that `coppice attach` offers
      parameters:
        - {$ref: '#/components/parameters/Id'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Handover'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Task'}}}
        default: {$ref: '#/components/responses/Failure'}
  /tasks/{id}/sandbox:
    get:
      operationId: describeSandbox
      summary: What `coppice shell` needs of a result. Its fields may change in any release
      parameters:
        - {$ref: '#/components/parameters/Id'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: object}}}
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
        - {name: from, in: query, schema: {type: string}, description: 'Give it with `commit`'}
        - {name: stat, in: query, schema: {type: boolean}, description: 'A line for each file in place of the patch'}
      responses:
        '200':
          description: OK
          headers:
            Coppice-From: {description: The commit that the patch applies to, schema: {type: string}}
            Coppice-Commit: {description: The commit that it leads to, schema: {type: string}}
            Coppice-Landed: {description: Whether the target has all of it already, schema: {type: boolean}}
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
  /scoreboard:
    get:
      operationId: getScoreboard
      summary: How each agent and model has done in the newest 2,000 tasks
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/ScoreboardRow'}}}}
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
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Handover'}}}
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
      description: A task (12) or an attempt (12.1). A task stands for its only attempt, or in an accept for its top-ranked one.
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
