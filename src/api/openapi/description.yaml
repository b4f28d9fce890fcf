# What the OpenAPI description holds beyond the routes' own declarations.
# tests/e2e/test_openapi.py sends every example.
#
# `elastic` and `quickwit` give, for the routes of that dialect with a summary, the names of components: their
# `parameters`, their `body` and their `reply`. A route that is always refused has no reply. Browsers cannot send a body
# with a GET, so it is described as having one only with `body_on_get`.

elastic:
  Get the node's version: {reply: Version}
  Write many documents: {parameters: [refresh], body: Bulk, reply: Verdicts}
  Write a document: {parameters: [refresh], body: Document, reply: Verdict}
  Get a document: {reply: Hit}
  Get a document's source: {reply: Object}
  'Always refused: documents are append-only': {}
  Wait until what was written is searchable: {parameters: &leniency [ignore_unavailable, allow_no_indices], reply: Object}
  Publish what was written: {parameters: *leniency, reply: Object}
  Search:
    parameters: [q, df, default_operator, from, size, sort, _source_includes, _source_excludes, track_total_hits, timeout,
                 scroll, typed_keys, allow_partial_search_results, ignore_unavailable, allow_no_indices]
    body: Search
    reply: Hits
  Count the documents that match:
    parameters: [q, df, default_operator, ignore_unavailable, allow_no_indices]
    body: Query
    reply: Count
  Run several searches: {parameters: [typed_keys], body: Searches, body_on_get: true, reply: Responses}
  Get the next page of a scroll: {parameters: [scroll, scroll_id], body: Scroll, reply: Hits}
  Close scrolls: {body: Scroll, reply: Object}
  Open a point in time: {parameters: [keep_alive, ignore_unavailable], reply: Object}
  Close points in time: {body: PointInTime, reply: Object}
  Close points in time, as in OpenSearch: {body: OpenSearchPointInTime, reply: Object}
  List fields and their types: {parameters: [fields, ignore_unavailable, allow_no_indices], reply: Object}
  Delete the documents that match: {parameters: *leniency, body: Query, reply: Deleted}
  Create an index: {body: IndexDefinition, reply: Acknowledged}
  Delete indexes: {parameters: [ignore_unavailable], reply: Acknowledged}
  Check that an index exists: {reply: Nothing}
  Get aliases, settings and mappings: {parameters: *leniency, reply: ByIndex}
  Get mappings: {parameters: *leniency, reply: ByIndex}
  Add fields to mappings: {body: Mappings, reply: Acknowledged}
  Get settings: {parameters: *leniency, reply: ByIndex}
  Update settings: {body: Settings, reply: Acknowledged}
  Get counts and sizes: {parameters: *leniency, reply: Object}
  Get the health of indexes: {parameters: [wait_for_status], reply: Object}
  List indexes as a table: {parameters: &table [format, h, s, v], reply: Table}
  List aliases as a table: {parameters: *table, reply: Table}
  List the indexes and aliases that fit: {reply: Object}
  Get aliases: {reply: ByIndex}
  Add an alias: {body: Alias, reply: Acknowledged}
  Remove aliases: {reply: Acknowledged}
  Add and remove aliases: {body: AliasActions, reply: Acknowledged}
  Get templates: {reply: Object}
  Create or replace an index template: {parameters: [create], body: IndexTemplate, reply: Acknowledged}
  Create or replace a component template: {parameters: [create], body: ComponentTemplate, reply: Acknowledged}
  Create or replace a legacy template: {parameters: [create], body: LegacyTemplate, reply: Acknowledged}
  Delete templates: {reply: Acknowledged}

quickwit:
  Check that the node is running: {reply: Flag}
  Check that the node takes writes: {reply: Flag}
  Get Prometheus metrics: {reply: Text}
  Get this description: {reply: Object}
  Ingest JSON lines: {parameters: [commit, detailed_response], body: Lines, reply: Ingested}
  Ingest OpenTelemetry logs, as protobuf or JSON: {body: OtlpLogs, reply: Object}
  Search with Quickwit's query language:
    parameters: [query, search_field, start_timestamp, end_timestamp, start_offset, max_hits, sort_by, snippet_fields]
    body: QuickwitSearch
    reply: QuickwitHits
  Count the matches by the pattern of their message: {parameters: [query, search_field, field, size], body: Query, reply: Patterns}
  Follow new matches, as server-sent events: {parameters: [query, search_field], reply: Events}
  Get the cluster's nodes, and what each runs: {reply: Object}
  Get the supervision tree, its recent events and the sources' lag: {reply: Object}
  Get the web page: {reply: WebFile}
  Get a file of the web page: {reply: WebFile}
  List indexes: {parameters: [index_id_patterns], reply: List}
  Create an index from its config: {parameters: [overwrite], body: IndexConfig, reply: Object}
  Get an index's metadata: {reply: Object}
  Update an index's config: {parameters: [create], body: IndexConfig, reply: Object}
  Delete an index: {parameters: [dry_run], reply: List}
  Get an index's totals: {reply: Object}
  Delete all documents of an index: {reply: Nothing}
  List splits: {parameters: [offset, limit, split_states, start_timestamp, end_timestamp], reply: Object}
  Mark splits for deletion: {body: SplitIds, reply: Nothing}
  Create a delete task: {body: DeleteTask, reply: Object}
  List delete tasks: {reply: List}
  Create a source: {body: SourceConfig, reply: Object}
  Get a source's config, without its secrets: {reply: Object}
  Update a source: {parameters: [create], body: SourceConfig, reply: Object}
  Delete a source: {reply: Nothing}
  Enable or disable a source: {body: Toggle, reply: Nothing}
  Reset a source's checkpoint: {reply: Nothing}
  List a source's shards: {reply: List}
  Get templates: {reply: ObjectOrList}
  Create or replace a template: {body: QuickwitTemplate, reply: Object}
  Delete templates: {reply: Acknowledged}

about: >-
  Elasticsearch's and Quickwit's APIs over one engine. An option that is not built gets a 400 that names it. `x-need` is the
  scope that an operation needs of a credential; `read_all` and `admin_all` need it on every index. Each GET answers HEAD too.

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic}
    apiKey: {type: apiKey, in: header, name: Authorization, description: '`ApiKey` and a token'}

  # Each is in the query, under the name that it has here.
  parameters:
    _source_excludes: {description: Patterns of the fields to leave out of hits, schema: &text {type: string}, example: host.*}
    _source_includes: {description: Patterns of the fields to keep in hits, schema: *text, example: message}
    allow_no_indices: {description: Whether a pattern may match nothing, schema: &flag {type: boolean}, example: true}
    allow_partial_search_results: {description: Whether to leave out splits that cannot be read, schema: *flag, example: false}
    commit:
      description: Waits until the documents are durable, searchable or published
      schema: {type: string, enum: [auto, wait_for, force]}
      example: wait_for
    create: {description: Whether it is to be made anew, schema: *flag, example: true}
    default_operator: {description: What joins the words of `q`, schema: {type: string, enum: [or, and]}, example: and}
    detailed_response: {description: Whether to quote the rejected documents, schema: *flag, example: true}
    df: {description: The field of the words of `q` that name none, schema: *text, example: message}
    dry_run: {description: Whether only to list what would be deleted, schema: *flag, example: true}
    end_timestamp: {description: 'Seconds since 1970, left out', schema: &count {type: integer, minimum: 0}, example: 4102444800}
    field: {description: The field whose patterns are counted, schema: *text, example: message}
    fields: {description: Patterns of fields, schema: *text, example: '*'}
    format: {description: The form of the table, schema: {type: string, enum: [text, json]}, example: json}
    from: {description: How many hits to pass over, schema: *count, example: 0}
    h: {description: The columns to show, schema: *text, example: index}
    ignore_unavailable: {description: Whether a missing index is left out, schema: *flag, example: true}
    index_id_patterns: {description: Patterns of indexes, schema: *text, example: log*}
    keep_alive: {description: How long it lasts unused, required: true, schema: *text, example: 1m}
    limit: {description: The most to list, schema: *count, example: 100}
    max_hits: {description: The size of the page, schema: *count, example: 20}
    offset: {description: How many to pass over, schema: *count, example: 0}
    overwrite: {description: Whether to replace an index of that name with an empty one, schema: *flag, example: false}
    q: {description: A query string, schema: *text, example: 'level:error'}
    query: {description: A query string in Quickwit's language, schema: *text, example: 'level:error'}
    refresh:
      description: Whether to wait until the documents are searchable
      schema: {type: string, enum: ['false', 'true', wait_for]}
      example: wait_for
    s: {description: The columns to sort by, schema: *text, example: index}
    scroll: {description: 'Keeps a scroll open for this long', schema: *text, example: 1m}
    scroll_id: {description: 'That of the page before, unless the path or the body has it', schema: *text, example: SCROLL_ID}
    search_field: {description: The fields of the words that name none, schema: *text, example: message}
    size: {description: The size of the page, schema: *count, example: 10}
    snippet_fields: {description: The fields to highlight, schema: *text, example: message}
    sort: {description: 'Fields, each with `:asc` or `:desc`', schema: *text, example: '@timestamp:desc'}
    sort_by: {description: 'Fields, descending unless they follow a `-`', schema: *text, example: '@timestamp'}
    split_states: {description: 'Any of Staged, Published and MarkedForDeletion', schema: *text, example: Published}
    start_offset: {description: How many hits to pass over, schema: *count, example: 0}
    start_timestamp: {description: Seconds since 1970, schema: *count, example: 1700000000}
    timeout: {description: When to answer with what is finished, schema: *text, example: 30s}
    track_total_hits: {description: '`true`, `false`, or a number that caps the total', schema: *text, example: 'true'}
    typed_keys: {description: Whether the names of aggregations start with their types, schema: *flag, example: true}
    v: {description: Whether to show a heading, schema: *flag, example: true}
    wait_for_status: {description: The health to wait for, schema: {type: string, enum: [red, yellow, green]}, example: green}

  # Each is JSON unless it names other media `types`.
  requestBodies:
    Alias:
      schema: {type: object, properties: {is_write_index: *flag}}
      example: {is_write_index: true}
    AliasActions:
      schema: {type: object, required: [actions], properties: {actions: &objects {type: array, items: &object {type: object}}}}
      example: {actions: [{add: {index: logs, alias: current}}]}
    Bulk:
      types: &lines [application/x-ndjson]
      schema: {type: string, description: 'For each document, a line with its action and a line with itself'}
      example: |
        {"create": {"_index": "logs"}}
        {"level": "error", "message": "Disk 3 is full"}
    ComponentTemplate:
      schema: {type: object, required: [template], properties: {template: *object}}
      example: {template: {mappings: &mappings {properties: {client: {type: ip}}}}}
    DeleteTask:
      schema:
        type: object
        required: [query]
        properties: {query: *text, search_fields: &texts {type: array, items: *text}, start_timestamp: *count, end_timestamp: *count}
      example: {query: 'user:ann'}
    Document: {schema: *object, example: {level: error, message: Disk 3 is full}}
    IndexConfig:
      types: &config [application/json, application/yaml]
      schema:
        type: object
        required: [index_id]
        properties: {index_id: *text, doc_mapping: *object, indexing_settings: *object, search_settings: *object, retention: *object}
      example: {index_id: logs, retention: {period: 30 days}}
    IndexDefinition:
      schema: {type: object, properties: {mappings: *object, settings: *object, aliases: *object}}
      example: {mappings: *mappings}
    IndexTemplate:
      schema:
        type: object
        required: [index_patterns]
        properties: {index_patterns: *texts, priority: *count, composed_of: *texts, template: *object}
      example: {index_patterns: [web-*], template: {mappings: *mappings}}
    LegacyTemplate:
      schema: {type: object, required: [index_patterns], properties: {index_patterns: *texts, order: *count, mappings: *object}}
      example: {index_patterns: [web-*], mappings: *mappings}
    Lines:
      types: *lines
      schema: {type: string, description: A document on each line}
      example: |
        {"level": "error", "message": "Disk 3 is full"}
    OtlpLogs:
      schema:
        type: object
        description: An ExportLogsServiceRequest. It may also be sent as application/x-protobuf, and is then answered so
        properties: {resourceLogs: *objects}
      example: {resourceLogs: [{scopeLogs: [{logRecords: [{severityNumber: 17, body: {stringValue: Disk 3 is full}}]}]}]}
    Mappings: {schema: {type: object, properties: {properties: *object}}, example: *mappings}
    OpenSearchPointInTime: {schema: {type: object, required: [pit_id], properties: {pit_id: *texts}}, example: {pit_id: [PIT_ID]}}
    PointInTime: {schema: {type: object, required: [id], properties: {id: *text}}, example: {id: PIT_ID}}
    Query: {schema: {type: object, properties: {query: *object}}, example: {query: {term: {level: debug}}}}
    QuickwitSearch:
      schema: {type: object, description: It may hold any of the parameters, properties: {query: *text, aggs: *object}}
      example: {query: 'level:error', aggs: &levels {levels: {terms: {field: level}}}}
    QuickwitTemplate:
      types: *config
      schema:
        type: object
        required: [index_id_patterns]
        properties: {template_id: *text, index_id_patterns: *texts, priority: *count, doc_mapping: *object, retention: *object}
      example: {template_id: current, index_id_patterns: [app-*], retention: {period: 30 days}}
    Scroll: {schema: {type: object, properties: {scroll_id: *text}}, example: {scroll_id: SCROLL_ID}}
    Search:
      schema:
        type: object
        properties:
          query: *object
          aggs: *object
          from: *count
          size: *count
          sort: {description: 'Fields, or objects that give their order'}
          search_after: {type: array, items: {}}
          _source: {description: '`false`, patterns, or `includes` and `excludes`'}
          fields: {type: array, items: {}}
          highlight: *object
          pit: *object
      example: {query: {match: {message: disk}}, aggs: *levels}
    Searches:
      types: *lines
      schema: {type: string, description: 'For each search, a line with its header and a line with its body'}
      example: |
        {"index": "logs"}
        {"query": {"match": {"message": "disk"}}}
    Settings: {schema: *object, example: {index: {refresh_interval: 1s}}}
    SourceConfig:
      types: *config
      schema:
        type: object
        required: [source_id, source_type, params]
        properties:
          source_id: *text
          source_type: {type: string, enum: [file, kafka]}
          params: *object
          input_format: {type: string, enum: [json, plain_text]}
          enabled: *flag
          num_pipelines: *count
      example:
        source_id: events
        source_type: kafka
        enabled: false
        params: {topic: events, client_params: {bootstrap.servers: '127.0.0.1:9092'}}
    SplitIds: {schema: {type: object, required: [split_ids], properties: {split_ids: *texts}}, example: {split_ids: []}}
    Toggle: {schema: {type: object, required: [enable], properties: {enable: *flag}}, example: {enable: false}}

  # Likewise. One with no schema has no content to speak of.
  responses:
    Acknowledged: {description: It is done, schema: {type: object, required: [acknowledged], properties: {acknowledged: *flag}}}
    ByIndex: {description: An object for each index, schema: {type: object, additionalProperties: *object}}
    Count: {description: The exact number, schema: {type: object, required: [count], properties: {count: *count}}}
    Deleted: {description: They are gone from new searches, schema: {type: object, required: [deleted], properties: {deleted: *count}}}
    Events: {description: An event for each new match, types: [text/event-stream], schema: *text}
    Flag: {description: It is so, schema: *flag}
    Hit:
      description: The document
      schema: &hit {type: object, required: [_index, _id], properties: {_index: *text, _id: *text, _source: *object}}
    Hits:
      description: A page of hits, and the aggregations
      schema:
        type: object
        required: [took, timed_out, hits]
        properties:
          took: *count
          timed_out: *flag
          _scroll_id: *text
          hits: {type: object, required: [hits], properties: {total: *object, hits: {type: array, items: *hit}}}
          aggregations: *object
    Ingested:
      description: How many documents are in storage
      schema:
        type: object
        required: [num_docs_for_processing, num_ingested_docs, num_rejected_docs]
        properties: {num_docs_for_processing: *count, num_ingested_docs: *count, num_rejected_docs: *count}
    List: {description: The list, schema: *objects}
    Nothing: {description: It is so}
    Object: {description: The answer, schema: *object}
    ObjectOrList: {description: 'The one that is named, or a list', schema: {oneOf: [*object, *objects]}}
    Patterns:
      description: The most frequent patterns
      schema: {type: object, required: [num_hits, patterns], properties: {num_hits: *count, patterns: *objects, other_count: *count}}
    QuickwitHits:
      description: A page of documents, and the aggregations
      schema:
        type: object
        required: [num_hits, hits]
        properties: {num_hits: *count, hits: *objects, aggregations: *object, elapsed_time_micros: *count, errors: *texts}
    Responses:
      description: The reply to each search, or its error
      schema: {type: object, required: [responses], properties: {responses: *objects}}
    Table: {description: A row for each, types: [text/plain, application/json], schema: {oneOf: [*text, *objects]}}
    Text: {description: The text, types: [text/plain], schema: *text}
    WebFile: {description: The file, types: [text/html, text/css, text/javascript, image/svg+xml], schema: *text}
    Verdict:
      description: The document is in storage
      schema: {type: object, required: [_index, _id, result], properties: {_index: *text, _id: *text, result: *text}}
    Verdicts:
      description: What became of each document
      schema: {type: object, required: [errors, items], properties: {errors: *flag, items: *objects}}
    Version:
      description: The version of the API that clients should speak, and Millrace's own
      schema:
        type: object
        required: [version]
        properties: {version: {type: object, required: [number, millrace_version], properties: {number: *text, millrace_version: *text}}}
    elasticError:
      description: A refusal
      schema:
        type: object
        required: [error, status]
        properties: {status: *count, error: {type: object, required: [type, reason], properties: {type: *text, reason: *text}}}
    quickwitError: {description: A refusal, schema: {type: object, required: [message], properties: {message: *text}}}
