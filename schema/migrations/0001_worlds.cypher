// Worlds, what was observed in them, and what is derived from that. docs/graph.md describes the nodes.
CREATE CONSTRAINT store_name IF NOT EXISTS FOR (n:Store) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT world_name IF NOT EXISTS FOR (n:World) REQUIRE n.name IS UNIQUE;

CREATE INDEX session_number IF NOT EXISTS FOR (n:Session) ON (n.world, n.number);
CREATE INDEX track_counter IF NOT EXISTS FOR (n:Track) ON (n.world, n.session, n.counter);
CREATE INDEX state_of_entity IF NOT EXISTS FOR (n:State) ON (n.world, n.id, n.until_us);
CREATE INDEX state_cell IF NOT EXISTS FOR (n:State) ON (n.world, n.cell);
CREATE INDEX state_until IF NOT EXISTS FOR (n:State) ON (n.world, n.until);
CREATE INDEX frame_time IF NOT EXISTS FOR (n:Frame) ON (n.world, n.time_us);
CREATE INDEX moment_time IF NOT EXISTS FOR (n:Moment) ON (n.world, n.time_us);
CREATE INDEX look_time IF NOT EXISTS FOR (n:Look) ON (n.world, n.until_us);
CREATE INDEX complete_look_time IF NOT EXISTS FOR (n:Look) ON (n.world, n.complete, n.until_us);
CREATE INDEX action_time IF NOT EXISTS FOR (n:Action) ON (n.world, n.time_us);
CREATE INDEX correction_number IF NOT EXISTS FOR (n:Correction) ON (n.world, n.number);
CREATE INDEX alias_id IF NOT EXISTS FOR (n:Alias) ON (n.world, n.id);

CREATE INDEX entity_id IF NOT EXISTS FOR (n:Entity) ON (n.world, n.id);
CREATE INDEX entity_cell IF NOT EXISTS FOR (n:Entity) ON (n.world, n.cell);
CREATE INDEX entity_label_cell IF NOT EXISTS FOR (n:Entity) ON (n.world, n.label, n.cell);
CREATE INDEX entity_vacated_cell IF NOT EXISTS FOR (n:Entity) ON (n.world, n.vacated_cell);
CREATE INDEX entity_number IF NOT EXISTS FOR (n:Entity) ON (n.world, n.number);
CREATE INDEX entity_held IF NOT EXISTS FOR (n:Entity) ON (n.world, n.hold_us);
CREATE INDEX label_name IF NOT EXISTS FOR (n:Label) ON (n.world, n.name);
CREATE INDEX rule_name IF NOT EXISTS FOR (n:Rule) ON (n.world, n.name);
CREATE INDEX deleted_world_name IF NOT EXISTS FOR (n:DeletedWorld) ON (n.name);
CREATE INDEX zone_name IF NOT EXISTS FOR (n:Zone) ON (n.world, n.name);
CREATE INDEX measure_subject IF NOT EXISTS FOR (n:Measure) ON (n.world, n.id);
CREATE INDEX outcome_rule IF NOT EXISTS FOR (n:Outcome) ON (n.world, n.rule);
CREATE INDEX outcome_subject IF NOT EXISTS FOR (n:Outcome) ON (n.world, n.subject);
CREATE INDEX outcome_other IF NOT EXISTS FOR (n:Outcome) ON (n.world, n.other);
CREATE INDEX outcome_moving IF NOT EXISTS FOR (n:Outcome) ON (n.world, n.moving);
CREATE INDEX episode_number IF NOT EXISTS FOR (n:Episode) ON (n.world, n.number);
CREATE INDEX episode_reach IF NOT EXISTS FOR (n:Episode) ON (n.world, n.matters_until_us);
CREATE INDEX episode_due IF NOT EXISTS FOR (n:Episode) ON (n.world, n.due_us);
CREATE INDEX episode_standing IF NOT EXISTS FOR (n:Episode) ON (n.world, n.standing_rule);
CREATE INDEX event_number IF NOT EXISTS FOR (n:Event) ON (n.world, n.number);
CREATE INDEX session_live IF NOT EXISTS FOR (n:Session) ON (n.world, n.silence_us);
CREATE INDEX entity_must_report IF NOT EXISTS FOR (n:Entity) ON (n.world, n.must_report);
CREATE INDEX answer_id IF NOT EXISTS FOR (n:Answer) ON (n.world, n.id);
CREATE INDEX answer_plan IF NOT EXISTS FOR (n:Answer) ON (n.world, n.plan_key);
CREATE INDEX answer_time IF NOT EXISTS FOR (n:Answer) ON (n.world, n.time_us);

// Machine-learning runs, which belong to no world. docs/provenance.md describes the nodes.
CREATE CONSTRAINT run_id IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT dataset_sha256 IF NOT EXISTS FOR (n:Dataset) REQUIRE n.sha256 IS UNIQUE;
CREATE CONSTRAINT script_sha256 IF NOT EXISTS FOR (n:Script) REQUIRE n.sha256 IS UNIQUE;
CREATE CONSTRAINT leak_finding_id IF NOT EXISTS FOR (n:LeakFinding) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT library_id IF NOT EXISTS FOR (n:Library) REQUIRE n.id IS UNIQUE;
CREATE INDEX attempt_id IF NOT EXISTS FOR (n:Attempt) ON (n.id);
CREATE INDEX error_id IF NOT EXISTS FOR (n:Error) ON (n.id);
CREATE INDEX score_id IF NOT EXISTS FOR (n:Score) ON (n.id);
CREATE INDEX patch_id IF NOT EXISTS FOR (n:Patch) ON (n.id);
CREATE INDEX patch_signature IF NOT EXISTS FOR (n:Patch) ON (n.signature);
CREATE INDEX model_call_id IF NOT EXISTS FOR (n:ModelCall) ON (n.id);
CREATE INDEX submission_id IF NOT EXISTS FOR (n:Submission) ON (n.id);
CREATE INDEX submission_sha256 IF NOT EXISTS FOR (n:Submission) ON (n.sha256);

// Who may call the service. docs/access.md describes them.
CREATE CONSTRAINT token_name IF NOT EXISTS FOR (n:Token) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT token_sha256 IF NOT EXISTS FOR (n:Token) REQUIRE n.sha256 IS UNIQUE;

// Language models, which belong to no world. docs/watching-models.md describes the nodes.
CREATE INDEX model_event_number IF NOT EXISTS FOR (n:ModelEvent) ON (n.number);
